#pragma once

#include <opencv2/core/mat.hpp>
#include <optional>
#include <span>

namespace fragsight {

struct CropStyle {
  double margin = 0;          ///< This part of the crop's size is added on each side.
  std::optional<int> size{};  ///< It is the longer side. Without it a box keeps its own size, and a face has 112.
};

/// The whole pixels that the box touches, within the picture. It is empty if there are none.
cv::Mat cropOf(const cv::Mat& picture, cv::Rect2d box, const CropStyle& style);

/// A square in which five landmarks lie where face recognisers expect them, as near as turning, scaling and moving
/// allow. It is black outside the picture, and empty if the landmarks coincide.
cv::Mat alignedFace(const cv::Mat& picture, std::span<const cv::Point2d, 5> landmarks, const CropStyle& style);

}  // namespace fragsight
