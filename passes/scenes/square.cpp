#include "passes/scenes/square.hpp"

#include <algorithm>
#include <array>
#include <opencv2/core/hal/intrin.hpp>
#include <opencv2/imgproc.hpp>
#include <span>
#include <vector>

#include "passes/common/wide.hpp"
#include "passes/scenes/descriptor.hpp"

namespace fragsight {
namespace {

cv::Mat asGrey(const cv::Mat& image, cv::Mat& room) {
  if (image.channels() == 1) return image;
  cv::cvtColor(image, room, cv::COLOR_BGR2GRAY);
  return room;
}

FRAGSIGHT_WIDE void addRow(const uchar* levels, float share, std::span<float> sums) {
  for (std::size_t x = 0; x < sums.size(); ++x) sums[x] += share * static_cast<float>(levels[x]);
}

/// Gives the means, and starts the next sums with the rest of the row.
FRAGSIGHT_WIDE void addLastRow(const uchar* levels, float share, float rest, std::span<float> sums, uchar* means) {
  for (std::size_t x = 0; x < sums.size(); ++x) {
    const float level = levels[x];
    const float mean = sums[x] + share * level;
    sums[x] = 0.5F + rest * level;
    means[x] = static_cast<uchar>(mean);
  }
}

/// OpenCV 4 transposes bytes one at a time, which would take longer than the shrinking.
cv::Mat transposed(const cv::Mat& grey) {
  constexpr int kSide = 16;
  if (std::min(grey.rows, grey.cols) < kSide) return grey.t();
  cv::Mat result(grey.cols, grey.rows, CV_8U);
  for (int y = 0; y < grey.rows; y += kSide) {
    for (int x = 0; x < grey.cols; x += kSide) {
      const cv::Point corner(std::min(x, grey.cols - kSide), std::min(y, grey.rows - kSide));
      std::array<cv::v_uint8x16, kSide> rows;
      for (int i = 0; i < kSide; ++i) rows[i] = cv::v_load(grey.ptr(corner.y + i) + corner.x);
      for (int round = 0; round < 4; ++round) {
        const std::array before = rows;
        for (std::size_t i = 0; i < kSide / 2; ++i)
          cv::v_zip(before[i], before[i + kSide / 2], rows[2 * i], rows[2 * i + 1]);
      }
      for (int i = 0; i < kSide; ++i) cv::v_store(result.ptr(corner.x + i) + corner.y, rows[i]);
    }
  }
  return result;
}

/// To `kSceneSide` grey rows. Whole rows are added, which is several times as fast as OpenCV's `INTER_AREA`.
cv::Mat shrinkRows(const cv::Mat& image) {
  constexpr int kStrip = 16;  // Of rows that are made grey together, and stay in the cache.
  const int width = image.cols;
  const float unit = 1 / static_cast<float>(image.rows);
  cv::Mat shrunk(kSceneSide, width, CV_8U);
  std::vector<float> sums(width, 0.5F);  // The half rounds them.
  cv::Mat room;
  cv::Mat strip;
  // In units of which a row of the image is `kSceneSide` high, and a row of the result `image.rows`.
  int lacking = image.rows;
  for (int y = 0, done = 0; y < image.rows; ++y) {
    if (y % kStrip == 0) strip = asGrey(image.rowRange(y, std::min(y + kStrip, image.rows)), room);
    const uchar* levels = strip.ptr(y % kStrip);
    const float share = unit * static_cast<float>(std::min(lacking, kSceneSide));
    lacking -= kSceneSide;
    if (lacking > 0) {
      addRow(levels, share, sums);
      continue;
    }
    const float rest = unit * static_cast<float>(-lacking);
    lacking += image.rows;
    addLastRow(levels, share, rest, sums, shrunk.ptr(done++));
  }
  return shrunk;
}

}  // namespace

cv::Mat sceneSquareOf(const cv::Mat& image) {
  cv::Mat room;
  cv::Mat square = image.rows > kSceneSide ? shrinkRows(image) : asGrey(image, room);
  if (square.cols > kSceneSide) square = transposed(shrinkRows(transposed(square)));
  const cv::Size size(kSceneSide, kSceneSide);
  if (square.size() != size) cv::resize(square, square, size, 0, 0, cv::INTER_LINEAR_EXACT);
  return square;
}

}  // namespace fragsight
