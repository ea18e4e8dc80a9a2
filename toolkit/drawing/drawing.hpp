#pragma once

#include "passes/core/shapes.hpp"
#include "passes/core/yuv.hpp"

// This folder draws with OpenCV: the shapes that a pipeline's spec makes of a result, and confusion matrices.
namespace fragsight {

/// A BGR copy of a grey or BGR image, to draw on.
cv::Mat colourCopy(const cv::Mat& image);

/// Throws unless the picture is 8-bit BGR.
void render(const Drawing& drawing, cv::Mat& picture);
/// Draws on the planes themselves, so that the rest of the picture keeps its very values.
void render(const Drawing& drawing, YuvImage& picture);

}  // namespace fragsight
