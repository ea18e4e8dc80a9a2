#pragma once

#include <algorithm>
#include <cmath>
#include <opencv2/core.hpp>
#include <optional>
#include <vector>

// Hessian keypoints from the pixels themselves, with no integral image.
namespace fragsight::reference {

/// Nothing where the filter, a square of three lobes a side, leaves the image.
inline std::optional<double> hessian(const cv::Mat_<uchar>& image, cv::Point centre, int lobe) {
  const int half = 3 * lobe / 2;
  const cv::Rect filter(centre.x - half, centre.y - half, 3 * lobe, 3 * lobe);
  if ((filter & cv::Rect({}, image.size())) != filter) return std::nullopt;
  const auto second = [&](int along, int across) {
    if (std::abs(across) >= lobe) return 0;
    return 2 * std::abs(along) < lobe ? -2 : 1;
  };
  const auto first = [&](int offset) { return offset == 0 || std::abs(offset) > lobe ? 0 : offset / std::abs(offset); };
  cv::Vec3d sums;
  for (int y = -half; y <= half; ++y) {
    for (int x = -half; x <= half; ++x)
      sums += cv::Vec3d(second(x, y), second(y, x), first(x) * first(y)) * image(centre.y + y, centre.x + x);
  }
  sums /= filter.area();
  return sums[0] * sums[1] - std::pow(0.9 * sums[2], 2);
}

/// Right half minus left, and lower minus upper, of the square about the nearest pixel corner, moved into the image.
inline cv::Vec2d haar(const cv::Mat_<uchar>& image, cv::Point2d place, int reach) {
  const int left = std::clamp(cvFloor(place.x + 1) - reach, 0, image.cols - 2 * reach);
  const int top = std::clamp(cvFloor(place.y + 1) - reach, 0, image.rows - 2 * reach);
  cv::Vec2d sums;
  for (int y = 0; y < 2 * reach; ++y) {
    for (int x = 0; x < 2 * reach; ++x)
      sums += cv::Vec2d(x < reach ? -1 : 1, y < reach ? -1 : 1) * image(top + y, left + x);
  }
  return sums;
}

/// In degrees.
inline double orientation(const cv::Mat_<uchar>& image, cv::Point2d place, double scale) {
  std::vector<cv::Vec2d> windows(24);
  for (int i = 0; i < 49; ++i) {
    const cv::Point2d offset = cv::Point2d(cv::Point(i % 7 - 3, i / 7 - 3)) * 1.5;
    const cv::Vec2d response = haar(image, place + offset * scale, cvFloor(2 * scale + 0.5));
    const double weight = std::max(std::exp(-offset.dot(offset) / (2 * 2.5 * 2.5)) - 0.06, 0.0);
    for (int window = 0; window < 24; ++window) {
      const double away = std::atan2(response[1], response[0]) - window * CV_PI / 12;
      windows[window] += response * weight * std::max(std::cos(away) - std::cos(CV_PI / 4), 0.0);
    }
  }
  const cv::Vec2d longest = std::ranges::max(windows, {}, [](const cv::Vec2d& sum) { return cv::norm(sum); });
  return std::atan2(longest[1], longest[0]) * 180 / CV_PI;
}

/// The top of the quadratic through 3x3 responses, from their middle. Its twist is limited, and so is the step.
inline cv::Point2d summit(const cv::Matx33d& around) {
  const cv::Vec2d slope((around(1, 2) - around(1, 0)) / 2, (around(2, 1) - around(0, 1)) / 2);
  const double xx = around(1, 0) - 2 * around(1, 1) + around(1, 2);
  const double yy = around(0, 1) - 2 * around(1, 1) + around(2, 1);
  const double limit = 0.7 * std::sqrt(xx * yy);
  const double xy = std::clamp((around(0, 0) - around(0, 2) - around(2, 0) + around(2, 2)) / 4, -limit, limit);
  const cv::Vec2d step = cv::Matx22d(xx, xy, xy, yy).solve(-slope, cv::DECOMP_LU);
  return {std::clamp(step[0], -1.0, 1.0), std::clamp(step[1], -1.0, 1.0)};
}

struct Peak {
  cv::Point2d place;
  double response;
  double scale;
};

inline std::optional<Peak> peakAt(const cv::Mat_<uchar>& image, cv::Point position, int spacing, int filter) {
  const auto at = [&](int x, int y, int number) {
    return hessian(image, position + cv::Point(x, y) * spacing, (number + 1) * spacing + 1).value_or(HUGE_VAL);
  };
  const double own = at(0, 0, filter);
  if (own <= 3 || own == HUGE_VAL) return std::nullopt;
  for (int i = 0; i < 18; ++i) {
    if (at(i % 3 - 1, i / 3 % 3 - 1, 1 + i / 9) > own) return std::nullopt;
  }
  const double smaller = at(0, 0, filter - 1);
  const double larger = at(0, 0, filter + 1);
  if (std::max(smaller, larger) >= own) return std::nullopt;
  const double lobe = (filter + 1 + (larger - smaller) / (2 * (2 * own - smaller - larger))) * spacing + 1;
  cv::Matx33d around;
  for (int i = 0; i < 9; ++i) around.val[i] = at(i % 3 - 1, i / 3 - 1, filter);
  return Peak{cv::Point2d(position) + summit(around) * spacing, own, 1.2 * lobe / 3};
}

/// Strongest first.
inline std::vector<Peak> peaks(const cv::Mat_<uchar>& image) {
  std::vector<Peak> found;
  for (const int spacing : {2, 4, 8, 16}) {
    for (int y = 0; y < image.rows; y += spacing) {
      for (int x = 0; x < image.cols; x += spacing) {
        for (const int filter : {1, 2}) {
          if (const auto peak = peakAt(image, {x, y}, spacing, filter)) found.push_back(*peak);
        }
      }
    }
  }
  std::ranges::stable_sort(found, std::greater(), &Peak::response);
  return found;
}

}  // namespace fragsight::reference
