#pragma once

#include <optional>
#include <span>
#include <vector>

#include "passes/tracker/pose.hpp"

namespace fragsight {

/// A keypoint that a classifier takes for its own.
struct Match {
  int classifier;
  Sample first;  ///< The classifier's keypoint, in the object's first view.
  Sample found;
};

/// What the classifiers make of a frame's keypoints.
struct Votes {
  cv::Mat scores;  ///< A row of bytes for each classifier, with a column for each keypoint. It is empty with none.
  std::span<const Sample> landmarks;  ///< Each classifier's own keypoint.
  std::span<const Sample> keypoints;
};

/// Each classifier's few best, classifier by classifier.
std::vector<Match> bestMatches(const Votes& votes);

/// The homography that most of the matches agree on, if any.
std::optional<Pose> poseByConsensus(std::span<const Match> matches, const Quad& outline);

/// For each classifier, the best keypoint that it accepts with the place, scale and orientation that the pose
/// foretells.
std::vector<Match> verifiedMatches(const Votes& votes, const Pose& pose);

}  // namespace fragsight
