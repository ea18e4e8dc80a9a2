#pragma once

#include <fragsight/limb_finder.hpp>

#include "tests/support/support.hpp"

namespace fragsight::test {

struct DrawnBar {
  cv::Point2d centre;  ///< From the image's top-left corner.
  LimbSize size;
  double degrees;
};

/// A BGR image. Each pixel's share of the bar is counted at 8x8 points.
inline cv::Mat withBar(cv::Size size, const cv::Scalar& ground, const DrawnBar& bar, const cv::Scalar& colour) {
  const cv::Point2d along(std::cos(bar.degrees * CV_PI / 180), std::sin(bar.degrees * CV_PI / 180));
  cv::Mat_<cv::Vec3b> image(size);
  for (int y = 0; y < size.height; ++y) {
    for (int x = 0; x < size.width; ++x) {
      double share = 0;
      for (int i = 0; i < 64; ++i) {
        const cv::Point2d point = cv::Point2d(x + ((i & 7) + 0.5) / 8, y + ((i >> 3) + 0.5) / 8) - bar.centre;
        if (std::abs(point.dot(along)) < bar.size.length / 2 && std::abs(point.cross(along)) < bar.size.width / 2)
          share += 1.0 / 64;
      }
      for (int c = 0; c < 3; ++c)
        image(y, x)[c] = cv::saturate_cast<uchar>(ground[c] + share * (colour[c] - ground[c]));
    }
  }
  return image;
}

}  // namespace fragsight::test
