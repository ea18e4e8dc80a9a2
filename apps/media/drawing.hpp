#pragma once

#include <span>

#include <fragsight/detector.hpp>

namespace fragsight::media {

/// A BGR copy of a grey or BGR image, with each box and its score.
cv::Mat drawDetections(const cv::Mat& image, std::span<const Detection> detections);

}  // namespace fragsight::media
