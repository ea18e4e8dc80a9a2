#pragma once

#include <span>

#include <fragsight/detector.hpp>

namespace fragsight::media {

/// A BGR copy of a grey or BGR image, to draw on.
cv::Mat colourCopy(const cv::Mat& image);

/// Each box with its score.
void drawDetections(cv::Mat& picture, std::span<const Detection> detections);

}  // namespace fragsight::media
