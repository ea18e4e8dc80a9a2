#pragma once

#include <opencv2/core.hpp>
#include <span>

namespace fragsight {

/// How far a patch has moved. Places run from -1 to 1 over the object.
struct Displacement {
  cv::Vec2f place;
  cv::Vec2f shift;
  cv::Matx22f firmness;
  float weight;
};

/// The homography near the identity that explains most displacements to within `tolerance`. What they leave open stays
/// as it is, except that `perspective`, which the object has gained since its first view, is drawn back to nothing.
cv::Matx33d fitWarp(std::span<const Displacement> displacements, float tolerance, cv::Vec2f perspective);

}  // namespace fragsight
