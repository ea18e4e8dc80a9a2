#pragma once

#include <opencv2/core.hpp>

#include <fragsight/tracker.hpp>

#include "passes/core/shapes.hpp"
#include "passes/tracker/haar.hpp"

namespace fragsight {

/// A homography from an object's first view to another.
using Pose = cv::Matx33d;

inline cv::Point2f carry(const Pose& pose, cv::Point2f point) {
  const cv::Vec3d moved = pose * cv::Vec3d(point.x, point.y, 1);
  return {static_cast<float>(moved[0] / moved[2]), static_cast<float>(moved[1] / moved[2])};
}

Quad carry(const Pose& pose, const Quad& quad);
/// Its orientation is a gradient's, and turns as gradients do.
Sample carry(const Pose& pose, const Sample& keypoint);

/// How many times larger things are about that point.
float zoomAt(const Pose& pose, cv::Point2f point);

/// The greatest distance between like corners, once the first's are shifted.
float gapBetween(const Quad& first, const Quad& second, cv::Point2f shift = {});

/// Whether a camera could see the quad so: from the front, not edge-on, and neither tiny nor huge.
bool isPlausible(const Pose& pose, const Quad& quad);

/// 1 if it is convex and clockwise in the image, -1 if anticlockwise, and otherwise 0.
int windingOf(const Quad& quad);

cv::Rect2f boundsOf(const Quad& quad);
inline cv::Point2f centreOf(const Quad& quad) { return (quad[0] + quad[1] + quad[2] + quad[3]) / 4; }
inline cv::Point2f placeOf(const Sample& keypoint) { return {keypoint.x, keypoint.y}; }

}  // namespace fragsight
