#pragma once

#include <opencv2/imgproc.hpp>

#include <fragsight/tracker.hpp>

#include "tests/support/support.hpp"

namespace fragsight::test {

/// A plain figure that swings its arms and legs, and so has no flat texture.
struct Figure {
  cv::Point2f centre{80, 120};
  cv::Size2f size{30, 64};
  cv::Scalar coat{30, 200, 240};
  double phase = 0;

  [[nodiscard]] cv::Rect2f box() const { return {centre - cv::Point2f(size) / 2, size}; }

  void paint(cv::Mat& frame) const {
    constexpr int kFractionBits = 4;
    const auto at = [&](double x, double y) {
      return cv::Point(cv::Point2d(centre.x + (x * size.width), centre.y + (y * size.height)) * (1 << kFractionBits));
    };
    const auto limb = [&](cv::Point from, cv::Point to, const cv::Scalar& colour, double width) {
      cv::line(frame, from, to, colour, cvRound(width * size.width), cv::LINE_AA, kFractionBits);
    };
    for (const double side : {-1, 1}) {
      limb(at(0.1 * side, 0.05), at(side * (0.27 + (0.12 * std::sin(phase))), 0.44), {90, 40, 20}, 0.22);
      limb(at(0.2 * side, -0.24), at(side * (0.34 - (0.08 * std::sin(phase))), 0.02), coat * 0.7, 0.16);
    }
    limb(at(0, -0.18), at(0, 0), coat, 0.5);
    limb(at(0, -0.42), at(0, -0.39), {120, 160, 220}, 0.33);
  }
};

/// In colour, before part of a real picture, with a camera's noise.
inline cv::Mat street(const std::vector<Figure>& figures, int seed = 1) {
  static const cv::Mat kBackground = footballer()(cv::Rect(200, 90, 320, 240)) * 0.6 + cv::Scalar::all(60);
  cv::Mat frame = kBackground.clone();
  for (const Figure& figure : figures) figure.paint(frame);
  cv::Mat noise(frame.size(), CV_16SC3);
  cv::RNG(seed).fill(noise, cv::RNG::NORMAL, cv::Scalar::all(0), cv::Scalar::all(2));
  cv::add(frame, noise, frame, {}, CV_8U);
  return frame;
}

/// Fails unless it is tracked, with that intersection over union.
inline void checkOn(const Track& track, const cv::Rect2f& box, double overlap = 0.75) {
  INFO("confidence ", track.confidence, ", box ", track.box, ", truth ", box);
  REQUIRE(track.state == TrackState::Tracking);
  CHECK(1 - cv::jaccardDistance(track.box, box) > overlap);
}

}  // namespace fragsight::test
