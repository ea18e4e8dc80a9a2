#pragma once

#include <opencv2/core/mat.hpp>

namespace fragsight {

/// The grey square that stands for an image. A side shrinks by the means of areas, and grows linearly.
cv::Mat sceneSquareOf(const cv::Mat& image);

}  // namespace fragsight
