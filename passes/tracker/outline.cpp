#include "passes/tracker/outline.hpp"

#include <algorithm>
#include <opencv2/imgproc.hpp>

#include "engine/fail.hpp"
#include "passes/common/opencv_geometry.hpp"

namespace fragsight {

cv::Size2d sidesOf(const Quad& quad) {
  return {(cv::norm(quad[1] - quad[0]) + cv::norm(quad[2] - quad[3])) / 2,
          (cv::norm(quad[3] - quad[0]) + cv::norm(quad[2] - quad[1])) / 2};
}

Quad visiblePart(const Quad& quad, cv::Size frame, float minSide) {
  for (const cv::Point2f corner : quad) {
    requireRange("a corner's x", corner.x, -1e6, 1e6);
    requireRange("a corner's y", corner.y, -1e6, 1e6);
  }
  if (windingOf(quad) == 0) {
    if (boundsOf(quad).empty()) fail(ErrorKind::Argument, "the object is empty; give it a width and a height");
    fail(ErrorKind::Argument, "the object is not convex; give its four corners in order around it");
  }
  // Straightening such a quad would give nearly all the view to a sliver of it.
  std::array<double, 4> turns{};
  for (int i = 0; i < 4; ++i) turns[i] = std::abs((quad[(i + 1) % 4] - quad[i]).cross(quad[(i + 3) % 4] - quad[i]));
  if (25 * std::ranges::min(turns) < std::ranges::max(turns))
    fail(ErrorKind::Argument, "the object is nearly a triangle; give a box around it, or corners further apart");
  std::vector<cv::Point2f> held;
  if (cv::intersectConvexConvex(quad, quadOf({cv::Point2f(-0.5F, -0.5F), cv::Size2f(frame)}), held) <= 0) {
    fail(ErrorKind::Argument, "the object lies outside the frame, which is {}x{}", frame.width, frame.height);
  }
  const Pose fromSquare = cv::getPerspectiveTransform(quadOf({0, 0, 1, 1}), quad);
  cv::Point2f least(1, 1);
  cv::Point2f most(0, 0);
  for (const cv::Point2f corner : held) {
    const cv::Point2f within = carry(fromSquare.inv(), corner);
    least = {std::min(least.x, within.x), std::min(least.y, within.y)};
    most = {std::max(most.x, within.x), std::max(most.y, within.y)};
  }
  const Quad part = carry(fromSquare, quadOf({least, most}));
  const auto [width, height] = sidesOf(part);
  if (!(std::min(width, height) > minSide - 0.01)) {
    fail(ErrorKind::Argument,
         "the object is too small: the frame holds {:.0f}x{:.0f} pixels of it, and it takes {} a side", width, height,
         minSide);
  }
  return part;
}

}  // namespace fragsight
