#pragma once

#include <opencv2/core/mat.hpp>

namespace fragsight::media {

enum class HdrTransfer { Pq, Hlg };

/// FFmpeg's converter gives this value for the highest signal.
constexpr float kHdrPeak = 255 * 256;

/// From 16-bit BGR in BT.2020's primaries to 8-bit BGR for an ordinary screen. docs/video.md has the curve.
cv::Mat toneMapped(const cv::Mat_<cv::Vec3w>& hdr, HdrTransfer transfer);

}  // namespace fragsight::media
