#include "tests/support/booster_rig.hpp"
#include "tests/support/cards.hpp"

using namespace fragsight;
using namespace fragsight::test;

namespace {

/// After each of several batches, in which every classifier has a training example.
cv::Mat scoresWhileLearning(BoostingShape shape, int samples, Cuda cuda) {
  BoosterRig rig(shape, cuda, 2500);
  cv::Mat all = rig.scores();
  for (const float gain : {1.F, 0.5F, 0.05F, 0.05F, 1.F, 0.2F}) {
    TrainingBatch batch = rig.batchFor(0, 4, samples, gain);
    const SampleSet everyone = batch.examples[0].positives | batch.examples[0].negatives;
    for (int classifier = shape.classifiers - 1; classifier > 0; --classifier) {
      const SampleSet own = SampleSet{1} << (classifier % samples);
      batch.examples.push_back({classifier, gain, own, everyone ^ own});
    }
    rig.bank->learn(batch);
    all.push_back(rig.scores());
  }
  return all;
}

}  // namespace

TEST_CASE("CUDA: the kernels give their fallback's scores to the bit" * kNeedsCuda) {
  for (const auto& [shape, samples] :
       {std::pair(BoostingShape{60, 20, 250}, 40), {{12, 16, 16}, 12}, {{70, 33, 1024}, 64}}) {
    CAPTURE(shape.features);
    const cv::Mat fallback = scoresWhileLearning(shape, samples, Cuda::Off);
    REQUIRE(cv::countNonZero(fallback) > fallback.rows * fallback.cols / 2);
    checkClose(scoresWhileLearning(shape, samples, Cuda::On), fallback, 0);
  }
}

TEST_CASE("CUDA: the tracks are the fallback's" * kNeedsCuda) {
  for (const Executor executor : kExecutors) {
    const std::vector<Track> fallback = eventfulTracks({executor, Cuda::Off});
    CHECK(eventfulTracks({executor, Cuda::On}) == fallback);
    CHECK(eventfulTracks({.executor = executor, .cuda = Cuda::On, .timePasses = true}) == fallback);
  }
}
