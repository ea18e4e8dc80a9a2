#pragma once

#include <fragsight/texture_view.hpp>

#include "toolkit/regression/npy.hpp"

// For matrices as `Context::read` gives them.
namespace fragsight::regression {

Signedness signednessOf(Format format);

cv::Mat asDoubles(const cv::Mat& values, Signedness words);

/// 8-bit BGR. Floats run from 0 to 1 and integers from 0 to 255, and both are clamped. One channel is grey, two are
/// red and green, and alpha is left out.
cv::Mat pictureOf(const cv::Mat& values, Format format);

}  // namespace fragsight::regression
