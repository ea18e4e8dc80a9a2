#include <cmath>

#include <fragsight/evaluation.hpp>

#include "tests/support/support.hpp"
#include "toolkit/labels/truth.hpp"

using namespace fragsight;
using namespace fragsight::test;

namespace {

/// Counts the pixels in both boxes and in either.
bool overlapsByHalf(const cv::Rect& left, const cv::Rect& right) {
  cv::Mat_<std::uint8_t> cover(16, 16, std::uint8_t{0});
  cover(left) += 1;
  cover(right) += 1;
  return 2 * cv::countNonZero(cover == 2) >= cv::countNonZero(cover);
}

}  // namespace

TEST_CASE("a curve's figures are those worked out by hand") {
  // By score the detections are: a hit, a repeat, a hit, one on an ignored box, a stray, and a hit.
  const std::array trials{
      DetectionTrial{{{{0, 0, 10, 10}}, {{20, 0, 10, 10}}, {{50, 0, 10, 10}, BoxRole::Ignored}},
                     {{{0, 0, 10, 10}, 6}, {{1, 0, 10, 10}, 5}, {{50, 0, 10, 10}, 3.5}, {{21, 1, 10, 10}, 2}}},
      DetectionTrial{{{{0, 0, 10, 20}}, {{40, 40, 10, 10}}}, {{{0, 0, 10, 10}, 4}, {{70, 0, 10, 10}, 3}}}};
  const DetectionCurve curve(trials);
  CHECK(curve.averagePrecision() == doctest::Approx((1 + 2.0 / 3 + 3.0 / 5) / 4));
  CHECK(curve.logAverageMissRate() == doctest::Approx(std::pow(std::pow(0.75, 7) * 0.5 * 0.25, 1.0 / 9)));
  CHECK(curve.lastPointWithin(1)->score == 4);
  CHECK(curve.falsePositivesPerImage(curve.points().back()) == 1);
  CHECK(curve.suggestThreshold(1)->threshold == 1.5);
  CHECK(curve.plot().type() == CV_8UC3);
  CHECK(DetectionCurve(trials, {.minIou = 0.6}).points().back().truePositives == 2);
  CHECK(DetectionCurve(trials, {}, 2).recall(curve.points().back()) == 0.5);
}

TEST_CASE("a curve without objects has figures, and one from unfit numbers is refused") {
  std::array trials{DetectionTrial{{}, {{{0, 0, 10, 10}, 1}}}};
  for (const DetectionCurve& curve : {DetectionCurve(trials), DetectionCurve(std::vector<DetectionTrial>())}) {
    CHECK(curve.averagePrecision() == 0);
    CHECK(curve.logAverageMissRate() == 1);
    CHECK(!curve.suggestThreshold());
    CHECK(!curve.plot().empty());
  }
  checkError([&] { (void)DetectionCurve(trials, {.minIou = 50}); }, ErrorKind::Argument, {"from 0.01 to 1"});
  trials[0].detections[0].score = std::nan("");
  checkError([&] { (void)DetectionCurve(trials); }, ErrorKind::Argument, {"finite"});
}

TEST_CASE("a crowd excuses any number of boxes that lie mostly in it") {
  const std::array trials{DetectionTrial{{{{0, 0, 100, 100}, BoxRole::Crowd}, {{200, 0, 10, 10}}},
                                         {{{0, 0, 10, 10}, 4}, {{94, 0, 10, 10}, 3}, {{96, 0, 10, 10}, 2}}}};
  const DetectionCurve curve(trials, {});
  REQUIRE(curve.points().size() == 1);
  CHECK(curve.points()[0].score == 2);
  CHECK(curve.objects() == 1);
}

TEST_CASE("each point of the curve is what its threshold alone would give") {
  for (int seed = 1; seed <= 30; ++seed) {
    INFO("seed ", seed);
    cv::RNG random(seed);
    const auto anyBox = [&] {
      return cv::Rect{random.uniform(0, 4), random.uniform(0, 4), random.uniform(4, 10), random.uniform(4, 10)};
    };
    // With one object in an image, it is found if any box is on it, and every other box is false.
    std::vector<DetectionTrial> trials(6);
    for (DetectionTrial& trial : trials) {
      trial.truth.push_back({anyBox()});
      for (int i = random.uniform(0, 5); i > 0; --i) trial.detections.push_back({anyBox(), 1.0 * random.uniform(0, 6)});
    }
    const DetectionCurve curve(trials, {});
    REQUIRE(!curve.points().empty());
    for (const CurvePoint& point : curve.points()) {
      int hits = 0;
      int boxes = 0;
      for (const DetectionTrial& trial : trials) {
        std::vector<ScoredBox> kept = trial.detections;
        std::erase_if(kept, [&](const ScoredBox& found) { return found.score < point.score; });
        boxes += static_cast<int>(kept.size());
        const auto isOn = [&](const ScoredBox& found) { return overlapsByHalf(found.box, trial.truth[0].box); };
        hits += std::ranges::any_of(kept, isOn) ? 1 : 0;
      }
      CHECK(point.truePositives == hits);
      CHECK(point.falsePositives == boxes - hits);
    }
  }
}

TEST_CASE("in a crowded image each detection finds its own object") {
  constexpr int kSide = 60;
  DetectionTrial trial;
  for (int row = 0; row < kSide; ++row) {
    for (int column = 0; column < kSide; ++column) {
      const cv::Rect2d box(12.0 * column, 12.0 * row, 10, 10);
      trial.truth.push_back({box, column % 3 == 0 ? BoxRole::Ignored : BoxRole::Object});
      // In odd rows the overlap is a third, which is too little.
      trial.detections.push_back({box + cv::Point2d(row % 2 == 0 ? 2 : 5, 0), 1});
    }
  }
  const CurvePoint all = DetectionCurve(std::array{trial}).points().back();
  CHECK(all.truePositives == 30 * 40);
  CHECK(all.falsePositives == 30 * 60);
}

TEST_CASE("results pair with labels by name, and what does not pair up is counted") {
  const TemporaryFolder folder;
  writeText(folder / "boxes.csv",
            "image,x,y,width,height,class\na.png,0,0,10,10,cat\na.png,30,0,10,10,dog\nlost.png,0,0,10,10,cat\n");
  checkError([&] { GroundTruth::load(folder / "boxes.csv"); }, ErrorKind::Argument, {"cat (2 boxes)", "dog (1 box)"});
  checkError([&] { GroundTruth::load(folder / "gone.csv"); }, ErrorKind::File, {"gone.csv"});
  checkError([&] { GroundTruth::load(folder / std::string(300, 'x')); }, ErrorKind::File, {"too long"});
  const GroundTruth cats = GroundTruth::load(folder / "boxes.csv", {.classes = {"cat"}});
  CHECK(parsedLabelsOf(cats).files == std::vector<std::filesystem::path>{folder / "boxes.csv"});

  const std::vector<ImageDetections> results{
      {.source = "photos/a.png", .detections = {{{0, 0, 10, 10}, 3}, {{30, 0, 10, 10}, 2}}},
      {.source = "photos/extra.png", .detections = {{{0, 0, 10, 10}, 1}}},
      {.source = "photos/bad.png", .error = "the file is empty"}};
  std::string told;
  const Evaluation all = evaluate(cats, results, {.report = [&](const std::string& line) { told += line; }});
  CHECK(std::array{all.imagesWithoutResult, all.imagesWithoutTruth, all.imagesFailed} == std::array{1, 1, 1});
  CHECK(all.curve.averagePrecision() == 0.5);
  CHECK(all.curve.points().back().falsePositives == 2);
  for (const char* name : {"lost.png", "extra.png", "bad.png"}) CHECK(told.find(name) != std::string::npos);

  const Evaluation paired = evaluate(cats, results, {.unlisted = UnlistedImages::Skip, .subset = true});
  CHECK(paired.curve.averagePrecision() == 1);
  CHECK(paired.curve.images() == 1);
  CHECK(evaluate(GroundTruth::load(folder / "boxes.csv", {.allClasses = true}), results).curve.objects() == 3);
  checkError([&] { evaluate(cats, {}); }, ErrorKind::Argument, {"no results"});
}

TEST_CASE("a confusion matrix may have a category without images, but must suit its categories") {
  ConfusionMatrix matrix{{"a", "b"}, cv::Mat_<int>({2, 2}, {3, 1, 0, 0})};
  CHECK(matrix.accuracy() == 0.75);
  CHECK(matrix.table().ends_with("     3     1   75.0%  1 a\n     0     0    0.0%  2 b\n"));
  CHECK(matrix.plot().type() == CV_8UC3);
  matrix.categories.pop_back();
  checkError([&] { (void)matrix.table(); }, ErrorKind::Argument, {"is 2x2"});
}
