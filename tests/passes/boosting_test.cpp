#include "tests/reference/boosting.hpp"
#include "passes/tracker/teacher.hpp"
#include "tests/support/classroom.hpp"

using namespace fragsight;
using namespace fragsight::test;

TEST_CASE("the shared logarithm is the library's to within 2e-5") {
  for (int i = -3000; i <= 3000; ++i) {
    const float value = std::pow(1.007F, static_cast<float>(i));
    REQUIRE(std::abs(logOf(value) - std::log(static_cast<double>(value))) < 2e-5);
  }
}

TEST_CASE("every lesson leaves the scores that a plain reference gives") {
  constexpr BoostingShape kShape{4, 12, 60};
  Classroom room(kShape, Cuda::Off);
  cv::RNG seeded(1);
  const std::vector<HaarFeature> features = randomFeatures(kShape.features, seeded);
  for (int classifier = 0; classifier < 3; ++classifier) {
    reference::StrongClassifier expected(kShape.selectors, kShape.features);
    // The last lesson forgets the others.
    for (const auto& [views, samples, gain] : {std::tuple(8, 64, 1.F), {1, 40, 0.3F}, {3, 17, 0.05F}, {16, 32, 1.F}}) {
      const Batch batch = room.batchFor(classifier, views, samples, gain);
      room.bank->learn(batch);
      std::array<std::vector<reference::Responses>, 2> kinds;
      for (int i = 0; i < samples; ++i)
        kinds[i < views ? 1 : 0].push_back(reference::describe(room.image, features, batch.samples[i]));
      expected.learn(kinds, gain);

      cv::Mat_<double> scores(1, static_cast<int>(room.keypoints.size()));
      for (int i = 0; i < scores.cols; ++i)
        scores(i) = expected.score(reference::describe(room.image, features, room.keypoints[i])) - 0.5;
      INFO("classifier ", classifier, ", ", samples, " samples");
      checkClose(room.scores().row(classifier), scores, 0.6);  // Rounding down to a byte takes up 0.5.
    }
  }
  CHECK(cv::countNonZero(room.scores().row(3)) == 0);
}

TEST_CASE("a classifier tells its keypoint from those that it never saw") {
  Classroom room({10, 20, 250}, Cuda::Off);
  for (int classifier = 0; classifier < 10; ++classifier) {
    for (const float gain : {1.F, 0.5F, 0.33F}) room.bank->learn(room.batchFor(classifier, 6, 40, gain));
    cv::Point best;
    cv::minMaxLoc(room.scores().row(classifier), nullptr, nullptr, nullptr, &best);
    CHECK(best.x == classifier);
  }
}

TEST_CASE("the teacher gives lessons only from verified matches, and replaces only what fails in plain sight") {
  std::vector<Sample> keypoints(100);
  for (int i = 0; i < 100; ++i) keypoints[i] = sampleOf({cv::Point(10 + i % 10 * 20, 10 + i / 10 * 20), 4, 0});
  Teacher teacher(12, 40, 1);
  for (const Batch& batch : teacher.begin(keypoints, quadOf({0, 0, 200, 200}))) CHECK(batch.samples.size() == 40);
  const std::vector<Sample> first = teacher.landmarks();
  const auto kept = [&](int i) { return placeOf(teacher.landmarks()[i]) == placeOf(first[i]); };
  std::vector<Match> verified;
  for (const int i : {1, 5, 6}) verified.push_back({i, first[i], first[i]});

  const auto hidden = [](cv::Point2f) { return false; };
  for (int frame = 0; frame < 50; ++frame) {
    const Batch batch = teacher.review({Pose::eye(), keypoints, verified, verified, hidden});
    REQUIRE(batch.lessons.size() == 3);
    for (const Lesson& lesson : batch.lessons) {
      CHECK(placeOf(batch.samples[firstOf(lesson.positives)]) == placeOf(first[lesson.classifier]));
      for (int i = 0; i < 40; ++i)
        CHECK(holds(lesson.negatives, i) == (placeOf(batch.samples[i]) != placeOf(first[lesson.classifier])));
    }
  }
  for (int i = 0; i < 12; ++i) CHECK(kept(i));

  // Of the first ten, which make the top row, the right end is covered.
  const auto shown = [](cv::Point2f point) { return point.x < 160; };
  std::array<bool, 12> replaced{};
  for (int frame = 0; frame < 30; ++frame) {
    teacher.review({Pose::eye(), keypoints, verified, verified, shown});
    for (int i = 0; i < 12; ++i) {
      replaced[i] = replaced[i] || !kept(i);
      CHECK((kept(i) || shown(placeOf(teacher.landmarks()[i]))));
    }
  }
  CHECK(replaced == std::array{false, false, false, false, true, false, false, true, false, false, true, true});
}
