#pragma once

#include <opencv2/imgproc.hpp>

#include <fragsight/tracker.hpp>

#include "tests/support/support.hpp"

namespace fragsight::test {

/// A card that shows part of a real picture, held before a camera.
struct Card {
  cv::Rect part{190, 50, 160, 200};  ///< Of `footballer`. At a zoom of 1 it appears half that size.
  cv::Point2d centre{160, 120};
  double turn = 0;  ///< In degrees, as is the tilt about its own upright axis.
  double tilt = 0;
  double zoom = 1;

  /// From the part's pixels to the frame's.
  [[nodiscard]] cv::Matx33d pose() const {
    constexpr double kDistance = 600;
    const double a = turn * CV_PI / 180;
    const double b = tilt * CV_PI / 180;
    const double c = zoom / 2 * std::cos(a);
    const double s = zoom / 2 * std::sin(a);
    return cv::Matx33d(c, -s, centre.x, s, c, centre.y, 0, 0, 1) *
           cv::Matx33d(std::cos(b), 0, 0, 0, 1, 0, std::sin(b) / kDistance, 0, 1) *
           cv::Matx33d(1, 0, -part.width / 2.0, 0, 1, -part.height / 2.0, 0, 0, 1);
  }

  [[nodiscard]] Quad quad() const {
    const cv::Size2f size = part.size();
    Quad corners{{{0, 0}, {size.width, 0}, {size.width, size.height}, {0, size.height}}};
    cv::perspectiveTransform(Quad(corners), corners, pose());
    return corners;
  }
};

/// In grey, before a cluttered wall, with a camera's noise.
inline cv::Mat shot(std::initializer_list<Card> cards, int seed = 1, cv::Size size = {320, 240}) {
  static const cv::Mat kPrint = [] {
    cv::Mat grey;
    cv::cvtColor(footballer(), grey, cv::COLOR_BGR2GRAY);
    return grey;
  }();
  // Drawn twice as large and reduced, as a sensor would gather it.
  cv::Mat frame;
  cv::resize(picture(size, 1), frame, {}, 2, 2);
  for (const Card& card : cards) {
    cv::warpPerspective(kPrint(card.part), frame, cv::Matx33d(2, 0, 0.5, 0, 2, 0.5, 0, 0, 1) * card.pose(),
                        frame.size(), cv::INTER_LINEAR, cv::BORDER_TRANSPARENT);
  }
  cv::resize(frame, frame, size, 0, 0, cv::INTER_AREA);
  cv::Mat noise(size, CV_16S);
  cv::RNG(seed).fill(noise, cv::RNG::NORMAL, 0, 2);
  cv::add(frame, noise, frame, {}, CV_8U);
  return frame;
}

/// Fails unless it is tracked, with no corner further than that from the truth.
inline void checkOn(const Track& track, const Card& card, double tolerance = 1) {
  INFO("confidence ", track.confidence);
  REQUIRE(track.state == TrackState::Tracking);
  for (int i = 0; i < 4; ++i) CHECK(cv::norm(track.quad[i] - card.quad()[i]) < tolerance);
}

/// Two cards that move, vanish and come back, in frames of changing size. Gives every track.
inline std::vector<Track> eventfulTracks(const TrackerOptions& options) {
  Card first{.centre = {80, 110}};
  Card second{.part = {300, 20, 180, 150}, .centre = {230, 130}};
  Tracker tracker(context(), options);
  std::vector<Track> tracks;
  for (const Card& card : {first, second}) tracks.push_back(tracker.add(shot({first, second}), card.quad()));
  for (int i = 0; i < 16; ++i) {
    first.turn += 7;
    second.zoom += 0.02;
    const cv::Size size = i < 5 ? cv::Size(320, 240) : cv::Size(333 - i % 2 * 8, 251);
    const cv::Mat frame = i == 8 ? cv::Mat(size, CV_8U, cv::Scalar(0)) : shot({first, second}, i, size);
    if (i == 13) tracker.remove(0);
    for (const Track& track : tracker.track(frame)) {
      if (i != 8) checkOn(track, track.id == 0 ? first : second);
      tracks.push_back(track);
    }
  }
  return tracks;
}

}  // namespace fragsight::test
