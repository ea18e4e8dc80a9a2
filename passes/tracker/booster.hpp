#pragma once

#include <memory>
#include <opencv2/core.hpp>
#include <span>
#include <vector>

#include "engine/workspace.hpp"
#include "passes/tracker/boosting.hpp"
#include "passes/tracker/haar.hpp"

namespace fragsight {

/// At most `kMaxSamples` samples, and at most one training example for each classifier.
struct TrainingBatch {
  std::vector<Sample> samples;
  std::vector<TrainingExample> examples;
};

/// Scores keypoints by strong classifiers, and trains those, on the frame between `open` and `close`.
class Booster {
 public:
  /// One object's classifiers. The booster must outlive it.
  class Bank {
   public:
    virtual ~Bank() = default;

    /// Starts to score the frame's keypoints, of which there must be some.
    virtual void vote() = 0;
    /// Waits for the scores: a row of bytes for each classifier. They stay valid until the next `vote`.
    virtual cv::Mat scores() = 0;
    /// May return before the work is done. Later votes see it.
    virtual void learn(const TrainingBatch& batch) = 0;
  };

  virtual ~Booster() = default;
  virtual std::unique_ptr<Bank> makeBank() = 0;

  /// Maps the integral image for CUDA, which is the part of `open` that needs no keypoints. Calling it is optional.
  virtual void mapIntegral(const engine::Texture& /*integral*/) {}
  /// From either on, GL must not touch the integral image until `close`.
  virtual void open(const engine::Texture& integral, std::span<const Sample> keypoints) = 0;
  virtual void close() = 0;
  /// Call this before the integral image changes its shape.
  virtual void forgetTexture() {}
  /// Waits for all learning. Gives the times of the last frame's stages, if they are being taken.
  virtual std::vector<PassTime> finish() = 0;
};

Sample sampleOf(const cv::KeyPoint& keypoint);

/// The features that all classifiers choose from, so that a keypoint's responses are found once for them all.
std::vector<HaarFeature> randomFeatures(int count, cv::RNG& random);

/// As threaded C++.
std::unique_ptr<Booster> makeHostBooster(engine::Device& device, BoostingShape shape, std::vector<HaarFeature> features,
                                         bool timed);

/// As kernels on that CUDA device. Only a build with CUDA has it.
std::unique_ptr<Booster> makeCudaBooster(engine::Device& device, BoostingShape shape,
                                         const std::vector<HaarFeature>& features, int cudaDevice, bool timed);

/// The one or the other, with seeded features.
std::unique_ptr<Booster> makeBooster(engine::Device& device, BoostingShape shape, std::uint32_t seed,
                                     std::optional<int> cudaDevice, bool timed);

}  // namespace fragsight
