#pragma once

#include <opencv2/core.hpp>

namespace fragsight::test {

/// Seeded floats that lie between the 8-bit levels or beyond them, and the levels that they are nearest to.
struct FloatFrame {
  explicit FloatFrame(int channels) {
    const cv::Size size(37, 21);
    cv::Mat whole(size, CV_32SC(channels));
    cv::Mat parts(size, CV_32FC(channels));
    cv::RNG random(1);
    random.fill(whole, cv::RNG::UNIFORM, -30, 286);
    random.fill(parts, cv::RNG::UNIFORM, -0.45, 0.45);
    whole.convertTo(levels, CV_8U);
    cv::addWeighted(whole, 1 / 255.0, parts, 1 / 255.0, 0, values, CV_32F);
  }

  cv::Mat values;
  cv::Mat levels;
};

}  // namespace fragsight::test
