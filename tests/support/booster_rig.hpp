#pragma once

#include "engine/cuda_status.hpp"
#include "passes/tracker/booster.hpp"
#include "passes/tracker/grey_frame.hpp"
#include "passes/tracker/integral.hpp"
#include "tests/support/support.hpp"

namespace fragsight::test {

/// A booster that is open on a picture, with seeded keypoints all over it, the border included.
struct BoosterRig {
  BoosterRig(BoostingShape shape, Cuda cuda, int keypointCount = 200)
      : booster(makeBooster(deviceOf(context()), shape, 1, engine::resolveCuda(deviceOf(context()), cuda), false)),
        bank(booster->makeBank()) {
    for (int i = 0; i < keypointCount; ++i) {
      const cv::Point2f place{random.uniform(0.F, 160.F), random.uniform(0.F, 120.F)};
      const float size = random.uniform(2.F, 12.F);
      keypoints.push_back(sampleOf({place, size, random.uniform(0.F, 360.F)}));
    }
    frame.load(image);
    booster->open(integral.run(frame.texture()), keypoints);
  }
  ~BoosterRig() { booster->close(); }
  BoosterRig(const BoosterRig&) = delete;
  BoosterRig& operator=(const BoosterRig&) = delete;

  /// Trains a classifier on the keypoint of its own number, from `views` shaken copies, against others at random.
  TrainingBatch batchFor(int classifier, int views, int samples, float gain) {
    TrainingBatch batch;
    for (int i = 0; i < samples; ++i) {
      Sample sample = keypoints[i < views ? classifier : random.uniform(100, static_cast<int>(keypoints.size()))];
      sample.x += random.uniform(-2.F, 2.F);
      sample.y += random.uniform(-2.F, 2.F);
      batch.samples.push_back(sample);
    }
    const SampleSet own = (SampleSet{1} << views) - 1;
    batch.examples.push_back({classifier, gain, own, (~SampleSet{0} >> (kMaxSamples - samples)) & ~own});
    return batch;
  }

  [[nodiscard]] cv::Mat scores() const {
    bank->vote();
    return bank->scores().clone();
  }

  engine::Device::Scope scope{deviceOf(context())};
  engine::Workspace workspace{context(), {}};
  GreyFrame frame{workspace};
  IntegralImage integral{workspace};
  cv::Mat image = picture({161, 121}, 1);
  cv::RNG random{7};
  std::vector<Sample> keypoints;
  std::unique_ptr<Booster> booster;
  std::unique_ptr<Booster::Bank> bank;
};

}  // namespace fragsight::test
