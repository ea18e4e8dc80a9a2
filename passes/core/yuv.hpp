#pragma once

#include <memory>
#include <opencv2/core/mat.hpp>

namespace fragsight {

/// How a video's values stand for colours. The numbers are the code points of ITU-T H.273, which FFmpeg's are too.
struct YuvColour {
  static constexpr int kBt709 = 1;
  static constexpr int kBt601 = 6;

  int matrix = kBt601;
  int primaries = kBt709;
  int transfer = kBt709;
  bool fullRange = false;

  /// Whether the matrix is one of the plain ones, which the functions below know.
  [[nodiscard]] bool isPlain() const;
  /// From (Y, U, V, 1) to (R, G, B), in levels from 0 to 255.
  [[nodiscard]] cv::Matx34f toRgb() const;
  /// From (Y, U, V, 1) to three equal levels of grey.
  [[nodiscard]] cv::Matx34f toGrey() const;
  /// From (B, G, R, 1) to (Y, U, V).
  [[nodiscard]] cv::Matx34f fromBgr() const;
};

/// An 8-bit 4:2:0 picture as NV12: the luma's rows, and below them half as many of U and V in turn. An odd side is
/// padded to an even one. Copies share the bytes.
struct YuvImage {
  cv::Size size;
  YuvColour colour{};
  cv::Mat bytes{};                                 ///< It is empty if the picture is on the GPU.
  std::shared_ptr<const std::uint8_t> onDevice{};  ///< The same bytes in CUDA's memory, with no gaps between the rows.

  /// Takes the host's memory for a picture.
  static YuvImage allocate(cv::Size size, const YuvColour& colour);

  [[nodiscard]] cv::Size evenSize() const { return {size.width + (size.width % 2), size.height + (size.height % 2)}; }
  [[nodiscard]] cv::Size storedSize() const { return {evenSize().width, evenSize().height / 2 * 3}; }
  /// These require `bytes`, and look into them. The luma has its padding, and the chroma two channels.
  [[nodiscard]] cv::Mat luma() const { return bytes.rowRange(0, evenSize().height); }
  [[nodiscard]] cv::Mat chroma() const { return bytes.rowRange(evenSize().height, bytes.rows).reshape(2); }
};

/// From an 8-bit BGR image.
YuvImage yuvOf(const cv::Mat& bgr, const YuvColour& colour);

/// To an 8-bit BGR image. Requires `bytes`.
cv::Mat bgrOf(const YuvImage& image);

/// Stretches luma to levels from 0 to 255, in a new matrix.
cv::Mat greyOfLuma(const cv::Mat& luma, const YuvColour& colour);

}  // namespace fragsight
