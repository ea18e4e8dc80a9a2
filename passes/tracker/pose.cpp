#include "passes/tracker/pose.hpp"

#include <algorithm>

namespace fragsight {
namespace {

cv::Matx22d jacobianAt(const Pose& pose, cv::Point2f point) {
  const cv::Vec3d moved = pose * cv::Vec3d(point.x, point.y, 1);
  const cv::Vec2d to(moved[0] / moved[2], moved[1] / moved[2]);
  return (pose.get_minor<2, 2>(0, 0) - to * pose.get_minor<1, 2>(2, 0)) * (1 / moved[2]);
}

}  // namespace

Quad carry(const Pose& pose, const Quad& quad) {
  return {carry(pose, quad[0]), carry(pose, quad[1]), carry(pose, quad[2]), carry(pose, quad[3])};
}

Sample carry(const Pose& pose, const Sample& keypoint) {
  const cv::Point2f place = carry(pose, placeOf(keypoint));
  const cv::Vec2f direction =
      cv::normalize(cv::Vec2d(jacobianAt(pose, placeOf(keypoint)).inv().t() * cv::Vec2d(keypoint.cos, keypoint.sin)));
  return {place.x, place.y, keypoint.scale * zoomAt(pose, placeOf(keypoint)), direction[0], direction[1]};
}

float zoomAt(const Pose& pose, cv::Point2f point) {
  return static_cast<float>(std::sqrt(std::abs(cv::determinant(jacobianAt(pose, point)))));
}

float gapBetween(const Quad& first, const Quad& second, cv::Point2f shift) {
  double gap = 0;
  for (int i = 0; i < 4; ++i) gap = std::max(gap, cv::norm(first[i] + shift - second[i]));
  return static_cast<float>(gap);
}

bool isPlausible(const Pose& pose, const Quad& quad) {
  constexpr double kMaxSquash = 5;
  constexpr double kMaxZoom = 32;
  const double middle = zoomAt(pose, centreOf(quad));
  if (windingOf(carry(pose, quad)) != windingOf(quad) || !(std::max(middle, 1 / middle) < kMaxZoom)) return false;
  return std::ranges::all_of(quad, [&](cv::Point2f corner) {
    const cv::Matx22d jacobian = jacobianAt(pose, corner);
    const double area = cv::determinant(jacobian);
    return jacobian.dot(jacobian) < (kMaxSquash + 1 / kMaxSquash) * area && area < 9 * middle * middle;
  });
}

int windingOf(const Quad& quad) {
  int turns = 0;
  for (int i = 0; i < 4; ++i) {
    const double turn = (quad[(i + 1) % 4] - quad[i]).cross(quad[(i + 2) % 4] - quad[(i + 1) % 4]);
    turns += static_cast<int>(turn > 0) - static_cast<int>(turn < 0);
  }
  return turns / 4;
}

cv::Rect2f boundsOf(const Quad& quad) {
  const auto [left, right] = std::minmax({quad[0].x, quad[1].x, quad[2].x, quad[3].x});
  const auto [top, bottom] = std::minmax({quad[0].y, quad[1].y, quad[2].y, quad[3].y});
  return {left, top, right - left, bottom - top};
}

}  // namespace fragsight
