#include "tests/support/cards.hpp"
#include "tests/support/classroom.hpp"

using namespace fragsight;
using namespace fragsight::test;

namespace {

/// After each of several batches, in which every classifier has a lesson.
cv::Mat scoresWhileLearning(BoostingShape shape, int samples, Cuda cuda) {
  Classroom room(shape, cuda, 2500);
  cv::Mat all = room.scores();
  for (const float gain : {1.F, 0.5F, 0.05F, 0.05F, 1.F, 0.2F}) {
    Batch batch = room.batchFor(0, 4, samples, gain);
    const SampleSet everyone = batch.lessons[0].positives | batch.lessons[0].negatives;
    for (int classifier = shape.classifiers - 1; classifier > 0; --classifier) {
      const SampleSet own = SampleSet{1} << classifier % samples;
      batch.lessons.push_back({classifier, gain, own, everyone ^ own});
    }
    room.bank->learn(batch);
    all.push_back(room.scores());
  }
  return all;
}

}  // namespace

TEST_CASE("CUDA: the kernels give their twin's scores to the bit") {
  if (skipWithoutCuda()) return;
  for (const auto& [shape, samples] :
       {std::pair(BoostingShape{60, 20, 250}, 40), {{12, 16, 16}, 12}, {{70, 33, 1024}, 64}}) {
    CAPTURE(shape.features);
    const cv::Mat twin = scoresWhileLearning(shape, samples, Cuda::Off);
    REQUIRE(cv::countNonZero(twin) > twin.rows * twin.cols / 2);
    checkClose(scoresWhileLearning(shape, samples, Cuda::On), twin, 0);
  }
}

TEST_CASE("CUDA: the tracks are the twin's") {
  if (skipWithoutCuda()) return;
  for (const Executor executor : kExecutors) {
    const std::vector<Track> twin = eventfulTracks({executor, Cuda::Off});
    CHECK(eventfulTracks({executor, Cuda::On}) == twin);
    CHECK(eventfulTracks({.executor = executor, .cuda = Cuda::On, .timePasses = true}) == twin);
  }
}
