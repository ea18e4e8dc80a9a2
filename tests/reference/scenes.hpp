#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <opencv2/core.hpp>

// Scene descriptors patch by patch and pixel by pixel, as docs/internals/scenes.md describes them.
namespace fragsight::reference {

/// Its magnitude to a quarter of a grey level, and its orientation in 32nds of a turn.
inline std::pair<double, int> sceneGradient(const cv::Mat_<uchar>& image, int x, int y) {
  const auto at = [&](int right, int down) {
    return image(std::clamp(y + down, 0, image.rows - 1), std::clamp(x + right, 0, image.cols - 1));
  };
  const double across = at(1, 0) - at(-1, 0);
  const double down = at(0, 1) - at(0, -1);
  return {std::round(4 * std::hypot(across, down)) / 4, (cvRound(std::atan2(down, across) * 16 / CV_PI) + 32) % 32};
}

inline int mainOrientation(const cv::Mat_<uchar>& image, cv::Rect patch) {
  std::array<double, 32> histogram{};
  for (int i = 0; i < patch.area(); ++i) {
    const auto [magnitude, orientation] = sceneGradient(image, patch.x + i % patch.width, patch.y + i / patch.width);
    for (const int offset : {31, 0, 0, 1}) histogram[(orientation + offset) % 32] += magnitude;
  }
  return static_cast<int>(std::ranges::max_element(histogram) - histogram.begin());
}

/// Before rounding to bytes.
inline cv::Mat sceneDescriptor(const cv::Mat_<uchar>& image, cv::Rect patch, bool paper) {
  const int main = paper ? mainOrientation(image, patch) : 0;
  cv::Mat_<double> values(1, 128, 0.0);
  for (int i = 0; i < patch.area(); ++i) {
    const cv::Point p(i % patch.width, i / patch.width);
    const auto [magnitude, orientation] = sceneGradient(image, patch.x + p.x, patch.y + p.y);
    for (int bin = 0; bin < 8; ++bin) {
      const double away = std::abs(std::remainder(orientation - main - 4 * bin, 32));
      const double share = std::clamp(paper ? (3 - away) / 2 : 1 - away / 4, 0.0, 1.0);
      values(8 * (4 * (4 * p.y / patch.height) + 4 * p.x / patch.width) + bin) += share * magnitude;
    }
  }
  if (paper) return cv::min(256 * values / (cv::norm(values) + patch.area() / 8.0), 255);
  cv::sqrt(values / (cv::sum(values)[0] + patch.area()), values);
  return cv::min(512 * values, 255);
}

inline std::vector<cv::Rect> scenePatches(int scale) {
  const int side = 256 >> scale;
  std::vector<cv::Rect> patches;
  for (int y = 0; y + side <= 256; y += side / 2) {
    for (int x = 0; x + side <= 256; x += side / 2) patches.emplace_back(x, y, side, side);
  }
  return patches;
}

}  // namespace fragsight::reference
