#include "apps/bench/tracker_peers.hpp"

#include <opencv2/features2d.hpp>
#if FRAGSIGHT_CSRT
#include <opencv2/tracking.hpp>
#endif

#include "apps/bench/timing.hpp"
#include "passes/common/opencv_geometry.hpp"

namespace fragsight::bench {
namespace {

/// `follow` gives the object's centre in the next frame.
template <typename Follow>
void timePeer(const BenchSettings& settings, const char* name, const Sway& sway, Follow follow) {
  std::vector<double> misses;
  const double time = median(timeCalls(settings.seconds, [&] {
    const std::size_t index = misses.size() + 1;
    misses.push_back(sway.missOf(follow(sway.frame(index)), index));
  }));
  settings.report.addPeer(name, time, fmt::format("{:.2f} px off", median(misses)));
}

void runSift(const BenchSettings& settings, const Sway& sway) {
  const auto sift = cv::SIFT::create();
  cv::Mat mask(sway.frame(0).size(), CV_8U, cv::Scalar(0));
  mask(sway.box()) = 255;
  std::vector<cv::KeyPoint> own;
  cv::Mat ownDescriptors;
  sift->detectAndCompute(sway.frame(0), mask, own, ownDescriptors);
  timePeer(settings, "SIFT with RANSAC", sway, [&](const cv::Mat& frame) {
    std::vector<cv::KeyPoint> found;
    cv::Mat descriptors;
    sift->detectAndCompute(frame, {}, found, descriptors);
    std::vector<std::vector<cv::DMatch>> matches;
    cv::BFMatcher().knnMatch(ownDescriptors, descriptors, matches, 2);
    std::vector<cv::Point2f> from;
    std::vector<cv::Point2f> to;
    for (const auto& best : matches) {
      if (best.size() < 2 || best[0].distance > 0.8F * best[1].distance) continue;
      from.push_back(own[best[0].queryIdx].pt);
      to.push_back(found[best[0].trainIdx].pt);
    }
    std::vector<cv::Point2f> centre{(sway.box().tl() + sway.box().br()) / 2};
    const cv::Mat homography = from.size() < 4 ? cv::Mat() : cv::findHomography(from, to, cv::RANSAC);
    if (!homography.empty()) cv::perspectiveTransform(centre, centre, homography);
    return centre[0];
  });
}

}  // namespace

void runTrackerPeers(const BenchSettings& settings, const Sway& sway) {
#if FRAGSIGHT_CSRT
  const auto csrt = cv::TrackerCSRT::create();
  cv::Rect box = sway.box();
  csrt->init(sway.frame(0), box);
  timePeer(settings, "cv::TrackerCSRT", sway, [&](const cv::Mat& frame) {
    csrt->update(frame, box);
    return cv::Point2d(box.tl() + box.br()) / 2;
  });
#else
  fmt::print("  CSRT is skipped: this build has no opencv_tracking (Debian: libopencv-contrib-dev)\n");
#endif
  runSift(settings, sway);
}

}  // namespace fragsight::bench
