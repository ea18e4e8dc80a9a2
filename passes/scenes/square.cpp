#include "passes/scenes/square.hpp"

#include <algorithm>
#include <opencv2/imgproc.hpp>
#include <vector>

#include "passes/scenes/descriptor.hpp"

namespace fragsight {
namespace {

cv::Mat asGrey(const cv::Mat& image, cv::Mat& room) {
  if (image.channels() == 1) return image;
  cv::cvtColor(image, room, cv::COLOR_BGR2GRAY);
  return room;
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
    float* sum = sums.data();
    const float share = unit * static_cast<float>(std::min(lacking, kSceneSide));
    lacking -= kSceneSide;
    if (lacking > 0) {
      for (int x = 0; x < width; ++x) sum[x] += share * static_cast<float>(levels[x]);
      continue;
    }
    const float rest = unit * static_cast<float>(-lacking);
    lacking += image.rows;
    uchar* means = shrunk.ptr(done++);
    for (int x = 0; x < width; ++x) {
      const float level = levels[x];
      const float mean = sum[x] + share * level;
      sum[x] = 0.5F + rest * level;
      means[x] = static_cast<uchar>(mean);
    }
  }
  return shrunk;
}

}  // namespace

cv::Mat sceneSquareOf(const cv::Mat& image) {
  cv::Mat room;
  cv::Mat square = image.rows > kSceneSide ? shrinkRows(image) : asGrey(image, room);
  if (square.cols > kSceneSide) square = shrinkRows(square.t()).t();
  const cv::Size size(kSceneSide, kSceneSide);
  if (square.size() != size) cv::resize(square, square, size, 0, 0, cv::INTER_LINEAR_EXACT);
  return square;
}

}  // namespace fragsight
