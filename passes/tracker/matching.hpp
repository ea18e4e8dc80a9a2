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

/// The keypoints that each classifier accepts.
struct Votes {
  struct Vote {
    int keypoint;
    int score;
  };
  std::vector<std::vector<Vote>> ofClassifier;
  std::span<const Sample> landmarks;  ///< Each classifier's own keypoint.
  std::span<const Sample> keypoints;
};

/// `scores` has a row for each classifier and a column for each keypoint, or is empty.
Votes votesOf(const cv::Mat& scores, std::span<const Sample> landmarks, std::span<const Sample> keypoints);

/// Each classifier's few best, classifier by classifier.
std::vector<Match> bestMatches(const Votes& votes);

/// The homography that most of the matches agree on, if any.
std::optional<Pose> poseByConsensus(std::span<const Match> matches, const Quad& outline);

/// For each classifier, the best keypoint that it accepts with the place, scale and orientation that the pose
/// foretells.
std::vector<Match> verifiedMatches(const Votes& votes, const Pose& pose);

/// Whether they are the same keypoint, as nearly as a detector finds one again.
bool coincide(const Sample& expected, const Sample& found);

}  // namespace fragsight
