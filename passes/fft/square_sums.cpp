#include "passes/fft/square_sums.hpp"

#include <algorithm>
#include <array>
#include <functional>
#include <vector>

namespace fragsight {
namespace {

/// Adds up `count` pixels of `Stored` channels each, and keeps the first `Kept`.
template <int Stored, int Kept>
void sumRuns(const ushort* pixels, int count, int runs, ushort* sums) {
  for (int run = 0; run < runs; ++run, sums += Kept) {
    std::array<int, Kept> sum{};
    for (int i = 0; i < count; ++i, pixels += Stored) {
      for (int channel = 0; channel < Kept; ++channel) sum[channel] += pixels[channel];
    }
    for (int channel = 0; channel < Kept; ++channel) sums[channel] = static_cast<ushort>(sum[channel]);
  }
}

/// Squares that stick out repeat the last row and column.
void sumSquares(const cv::Mat& picture, int side, cv::Mat sums) {
  const int channels = picture.channels();
  const int stored = picture.cols * channels;
  const int padded = sums.cols * side * channels;
  const auto sumColours = channels == 3 ? sumRuns<3, 3> : sumRuns<4, 3>;
  const auto sumAlongRow = channels == 1 ? sumRuns<1, 1> : sumColours;
  std::vector<ushort> columns(padded);
  for (int y = 0; y < sums.rows; ++y) {
    std::copy_n(picture.ptr(y * side), stored, columns.data());
    for (int i = 1; i < side; ++i) {
      const uchar* row = picture.ptr(std::min(y * side + i, picture.rows - 1));
      std::transform(row, row + stored, columns.data(), columns.data(), std::plus());
    }
    for (int x = stored; x < padded; ++x) columns[x] = columns[x - channels];
    sumAlongRow(columns.data(), side, sums.cols, sums.ptr<ushort>(y));
  }
}

}  // namespace

bool suitsSquareSums(const CanvasImage& image) {
  const cv::Size size = image.reducedSize();
  return image.reduction >= 2 && image.reduction <= 16 && std::max(size.width, size.height) <= 4096;
}

cv::Mat computeSquareSums(const cv::Mat& picture, int reduction) {
  const cv::Size size = CanvasImage{picture.size(), reduction}.reducedSize();
  cv::Mat sums(size + cv::Size(2, 2), CV_16UC(std::min(picture.channels(), 3)));
  sumSquares(picture, reduction, sums(cv::Rect({1, 1}, size)));
  const auto putMiddle = [&](int x, int y) {
    const int row = std::min(std::clamp(y - 1, 0, size.height - 1) * reduction + reduction / 2, picture.rows - 1);
    const int column = std::min(std::clamp(x - 1, 0, size.width - 1) * reduction + reduction / 2, picture.cols - 1);
    std::copy_n(picture.ptr(row, column), sums.channels(), sums.ptr<ushort>(y, x));
  };
  for (int y = 0; y < sums.rows; ++y) {
    const int step = y == 0 || y == sums.rows - 1 ? 1 : sums.cols - 1;
    for (int x = 0; x < sums.cols; x += step) putMiddle(x, y);
  }
  *sums.ptr<ushort>() = static_cast<ushort>(reduction);
  return sums;
}

CanvasImage canvasImageOfSums(const cv::Mat& sums) {
  const int reduction = *sums.ptr<ushort>();
  return {(sums.size() - cv::Size(2, 2)) * reduction, reduction};
}

}  // namespace fragsight
