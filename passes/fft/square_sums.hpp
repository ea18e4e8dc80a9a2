#pragma once

#include <opencv2/core/mat.hpp>

#include "passes/fft/canvas_plan.hpp"

namespace fragsight {

/// Whether the sums fit 16 bits and every device's textures, and are fewer bytes than the image.
bool suitsSquareSums(const CanvasImage& image);

/// The reduction of an 8-bit picture, done on the host: the sum of each square, in 16-bit grey or BGR. A ring around
/// the sums holds the middle pixel of the square beside it, and the ring's first value is the reduction.
cv::Mat computeSquareSums(const cv::Mat& picture, int reduction);

CanvasImage canvasImageOfSums(const cv::Mat& sums);

}  // namespace fragsight
