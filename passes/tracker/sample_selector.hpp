#pragma once

#include <functional>
#include <span>
#include <vector>

#include "passes/tracker/booster.hpp"
#include "passes/tracker/matching.hpp"

namespace fragsight {

/// Decides which keypoint of an object each classifier stands for, and what it learns from.
class SampleSelector {
 public:
  /// A frame in which the object was found.
  struct Evidence {
    Pose pose;
    std::span<const Sample> keypoints;
    std::span<const Match> best;
    std::span<const Match> verified;
    std::function<bool(cv::Point2f)> shows;  ///< Whether a point of the first view is in plain sight.
  };

  SampleSelector(int classifiers, int samples, std::uint32_t seed);

  /// Gives the strongest well-spread keypoints in the outline a classifier each. Throws if there are too few.
  std::vector<TrainingBatch> begin(std::span<const Sample> keypoints, const Quad& outline);
  /// Training examples for verified classifiers, and a new keypoint for one that is idle or keeps failing.
  TrainingBatch review(const Evidence& evidence);

  /// Each classifier's keypoint, in the first view. An idle one's has a scale of 0.
  [[nodiscard]] const std::vector<Sample>& landmarks() const { return landmarks_; }

 private:
  struct ClassifierState {
    int examples = 0;
    int lastExample = 0;  ///< The frame.
    float health = 0;     ///< The recent rate at which it found its keypoint, while that was in sight.
  };

  [[nodiscard]] bool isTaken(const Sample& landmark, float spacing) const;
  void assign(int classifier, const Sample& landmark);
  void recruit(const Evidence& evidence, TrainingBatch& batch);
  void addExample(TrainingBatch& batch, int classifier, std::span<const Sample> positives);
  /// From views of the keypoint that are off by as much as a detector is.
  void addJitteredExample(TrainingBatch& batch, int classifier, const Sample& keypoint);
  void addNegatives(TrainingBatch& batch, std::span<const Sample> keypoints, std::span<const Match> best);

  std::size_t samples_;
  cv::RNG random_;
  std::vector<Sample> landmarks_;
  std::vector<ClassifierState> states_;
  /// The first so many classifiers are never replaced and forget nothing, so that the first view can always be found.
  int founders_ = 0;
  int frame_ = 0;
};

}  // namespace fragsight
