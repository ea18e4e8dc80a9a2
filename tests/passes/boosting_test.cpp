#include "tests/reference/boosting.hpp"
#include "passes/tracker/sample_selector.hpp"
#include "tests/support/booster_rig.hpp"

using namespace fragsight;
using namespace fragsight::test;

TEST_CASE("the shared logarithm is the library's to within 2e-5") {
  for (int i = -3000; i <= 3000; ++i) {
    const float value = std::pow(1.007F, static_cast<float>(i));
    REQUIRE(std::abs(logOf(value) - std::log(static_cast<double>(value))) < 2e-5);
  }
}

TEST_CASE("every training example leaves the scores that a plain reference gives") {
  constexpr BoostingShape kShape{4, 12, 60};
  BoosterRig rig(kShape, Cuda::Off);
  cv::RNG seeded(1);
  const std::vector<HaarFeature> features = randomFeatures(kShape.features, seeded);
  for (int classifier = 0; classifier < 3; ++classifier) {
    reference::StrongClassifier expected(kShape.selectors, kShape.features);
    // The last training example forgets the others.
    for (const auto& [views, samples, gain] : {std::tuple(8, 64, 1.F), {1, 40, 0.3F}, {3, 17, 0.05F}, {16, 32, 1.F}}) {
      const TrainingBatch batch = rig.batchFor(classifier, views, samples, gain);
      rig.bank->learn(batch);
      std::array<std::vector<reference::Responses>, 2> kinds;
      for (int i = 0; i < samples; ++i)
        kinds[i < views ? 1 : 0].push_back(reference::describe(rig.image, features, batch.samples[i]));
      expected.learn(kinds, gain);

      cv::Mat_<double> scores(1, static_cast<int>(rig.keypoints.size()));
      for (int i = 0; i < scores.cols; ++i)
        scores(i) = expected.score(reference::describe(rig.image, features, rig.keypoints[i])) - 0.5;
      INFO("classifier ", classifier, ", ", samples, " samples");
      checkClose(rig.scores().row(classifier), scores, 0.6);  // Rounding down to a byte takes up 0.5.
    }
  }
  CHECK(cv::countNonZero(rig.scores().row(3)) == 0);
}

TEST_CASE("a classifier tells its keypoint from those that it never saw") {
  BoosterRig rig({10, 20, 250}, Cuda::Off);
  for (int classifier = 0; classifier < 10; ++classifier) {
    for (const float gain : {1.F, 0.5F, 0.33F}) rig.bank->learn(rig.batchFor(classifier, 6, 40, gain));
    cv::Point best;
    cv::minMaxLoc(rig.scores().row(classifier), nullptr, nullptr, nullptr, &best);
    CHECK(best.x == classifier);
  }
}

TEST_CASE(
    "samples are selected only from verified matches, and only what fails in plain sight is replaced"
    "sight") {
  std::vector<Sample> keypoints(100);
  for (int i = 0; i < 100; ++i) keypoints[i] = sampleOf({cv::Point(10 + i % 10 * 20, 10 + i / 10 * 20), 4, 0});
  SampleSelector selector(12, 40, 1);
  for (const TrainingBatch& batch : selector.begin(keypoints, quadOf({0, 0, 200, 200})))
    CHECK(batch.samples.size() == 40);
  const std::vector<Sample> first = selector.landmarks();
  const auto kept = [&](int i) { return placeOf(selector.landmarks()[i]) == placeOf(first[i]); };
  std::vector<Match> verified;
  for (const int i : {1, 5, 6}) verified.push_back({i, first[i], first[i]});

  const auto hidden = [](cv::Point2f) { return false; };
  for (int frame = 0; frame < 50; ++frame) {
    const TrainingBatch batch = selector.review({Pose::eye(), keypoints, verified, verified, hidden});
    REQUIRE(batch.examples.size() == 3);
    for (const TrainingExample& example : batch.examples) {
      CHECK(placeOf(batch.samples[firstOf(example.positives)]) == placeOf(first[example.classifier]));
      for (int i = 0; i < 40; ++i)
        CHECK(holds(example.negatives, i) == (placeOf(batch.samples[i]) != placeOf(first[example.classifier])));
    }
  }
  for (int i = 0; i < 12; ++i) CHECK(kept(i));

  // Of the first ten, which make the top row, the right end is covered.
  const auto shown = [](cv::Point2f point) { return point.x < 160; };
  std::array<bool, 12> replaced{};
  for (int frame = 0; frame < 30; ++frame) {
    selector.review({Pose::eye(), keypoints, verified, verified, shown});
    for (int i = 0; i < 12; ++i) {
      replaced[i] = replaced[i] || !kept(i);
      CHECK((kept(i) || shown(placeOf(selector.landmarks()[i]))));
    }
  }
  CHECK(replaced == std::array{false, false, false, false, true, false, false, true, false, false, true, true});
}
