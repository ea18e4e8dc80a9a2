#pragma once

#include <opencv2/core/mat.hpp>

#include "apps/evaluation/curve.hpp"

namespace fragsight::evaluation {

/// Precision against recall, beside the miss rate against false positives, each with the suggestion marked. BGR.
cv::Mat plot(const Curve& curve, const std::optional<Suggestion>& suggestion);

}  // namespace fragsight::evaluation
