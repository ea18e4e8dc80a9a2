#pragma once

#include <opencv2/core/mat.hpp>

namespace fragsight::media {

/// Brings samples of any depth to 8 bits, by the rule in docs/pictures.md.
cv::Mat toEightBits(const cv::Mat& image);

}  // namespace fragsight::media
