#include <algorithm>
#include <cmath>

#include <fragsight/detector.hpp>
#include <fragsight/training.hpp>

#include "tests/toolkit/toy_data.hpp"
#include "toolkit/training/scene_trainer.hpp"

using namespace fragsight;
using namespace fragsight::test;

namespace {

void drawTarget(cv::Mat& image, cv::Point centre, int radius) {
  cv::circle(image, centre, radius, cv::Scalar::all(20), cv::FILLED, cv::LINE_AA);
  cv::circle(image, centre, radius / 2, cv::Scalar::all(235), cv::FILLED, cv::LINE_AA);
}

HogModel trainTargets(DetectorTrainingOptions options) {
  std::vector<LazyImage> crops;
  for (int seed = 100; seed < 120; ++seed) {
    cv::Mat crop = picture({64, 64}, 3, seed);
    drawTarget(crop, {32, 32}, 12);
    crops.emplace_back(crop);
  }
  std::vector<LazyImage> backgrounds;
  for (int seed = 200; seed < 204; ++seed) backgrounds.emplace_back(picture({140, 110}, 3, seed));
  options.window = {32, 32};
  options.jitters = 2;
  options.cost = 0.1;
  HogModel model = trainDetectorOnCrops(context(), crops, backgrounds, options);
  model.threshold = 0;
  return model;
}

std::vector<LabelledImage> someArrows(int count) {
  std::vector<LabelledImage> images;
  for (int seed = 1; seed <= count; ++seed) images.push_back(arrows(seed));
  return images;
}

DetectorTrainingOptions quickly() { return {.preset = TrainingPreset::Paper, .rounds = 1, .jitters = 1}; }

struct Cancelled : std::exception {};

Checkpoint cancelAfter(int steps) {
  return [steps]() mutable {
    if (--steps < 0) throw Cancelled();
  };
}

}  // namespace

TEST_CASE("a trained detector finds its object at other sizes, and mining quietens the background") {
  const HogModel mined = trainTargets({.rounds = 2});
  cv::Mat scene = picture({260, 200}, 3, 300);
  const auto loudest = [&](const HogModel& model) {
    return Detector(context(), model, {.threshold = -9}).detect(scene)[0].score;
  };
  CHECK(loudest(mined) < loudest(trainTargets({.rounds = 0})));

  drawTarget(scene, {50, 60}, 13);
  drawTarget(scene, {170, 120}, 31);
  auto found = Detector(context(), mined).detect(scene);
  REQUIRE(found.size() == 2);
  std::ranges::sort(found, {}, [](const Detection& detection) { return detection.box.x; });
  CHECK((found[0].box & cv::Rect2f(37, 47, 26, 26)).area() > 0.6 * (found[0].box | cv::Rect2f(37, 47, 26, 26)).area());
  CHECK((found[1].box & cv::Rect2f(139, 89, 62, 62)).area() >
        0.6 * (found[1].box | cv::Rect2f(139, 89, 62, 62)).area());
}

TEST_CASE("the seed decides the model") {
  const HogModel first = trainTargets({.rounds = 1, .seed = 7});
  CHECK(trainTargets({.rounds = 1, .seed = 7}) == first);
  CHECK(trainTargets({.rounds = 1, .seed = 8}) != first);
}

TEST_CASE("from boxes, a detector finds left arrows and no right ones at its own threshold") {
  const TrainedDetector trained = trainDetector(context(), someArrows(9), {.mirror = false, .rounds = 2, .jitters = 4});
  CHECK(trained.boxesUsed == 9);
  CHECK(trained.heldOut.objects() == 9);
  CHECK(!trained.minSize);
  Detector detector(context(), trained.model);
  for (int seed = 101; seed <= 106; ++seed) {
    const LabelledImage scene = arrows(seed);
    const std::vector<Detection> found = detector.detect(scene.image.read());
    REQUIRE(found.size() == 1);
    const double shared = (cv::Rect2d(found[0].box) & scene.boxes[0].box).area();
    CHECK(shared / (found[0].box.area() + scene.boxes[0].box.area() - shared) > 0.6);
  }
}

TEST_CASE("images in memory give the model that their files give, with or without alpha") {
  const TemporaryFolder folder;
  writeArrows(folder, "train", 1, 3);
  const auto files = labelImages(GroundTruth::load(folder / "train.csv"), findImages(folder / "train"));
  std::vector<LabelledImage> inMemory = someArrows(3);
  cv::Mat bgra;
  cv::cvtColor(inMemory[1].image.read(), bgra, cv::COLOR_BGR2BGRA);
  inMemory[1].image = bgra;
  CHECK(trainDetector(context(), files, quickly()).model == trainDetector(context(), inMemory, quickly()).model);
}

TEST_CASE("labelling scales the boxes, adds the backgrounds, and names what it leaves out") {
  const TemporaryFolder folder;
  writeText(folder / "labels/a.txt", "0 0.5 0.5 0.25 0.5\n");
  writeText(folder / "labels/broken.txt", "0 0.5 0.5 0.25 0.5\n");
  const GroundTruth truth = GroundTruth::load(folder / "labels");
  const auto plain = [] { return cv::Mat(100, 200, CV_8UC1, cv::Scalar(9)); };
  const std::vector<LazyImage> images{{"a.tif", plain}, {"broken.tif", [] { return cv::Mat(); }}, {"other.tif", plain}};
  std::string told;
  const std::vector<LabelledImage> labelled = labelImages(
      truth, images, {.backgrounds = {plain(), plain()}, .report = [&](const std::string& line) { told += line; }});
  REQUIRE(labelled.size() == 3);
  CHECK(labelled[0].boxes.at(0).box == cv::Rect2d(75, 25, 50, 50));
  CHECK(labelled[2].boxes.empty());
  for (const char* words : {"broken.tif: the image is empty", "no labels for 1 image (other.tif)"})
    CHECK_MESSAGE(told.find(words) != std::string::npos, told);
  CHECK(labelImages(truth, images, {.unlisted = UnlistedImages::Background}).size() == 2);

  checkError([&] { labelImages(truth, {}); }, ErrorKind::Argument, {"no images"});
  checkError([&] { labelImages(truth, std::array{LazyImage(plain())}); }, ErrorKind::Argument, {"needs a name"});
}

TEST_CASE("boxes in memory that cannot be used are named by their places, and small ones get advice") {
  std::vector<LabelledImage> images = someArrows(3);
  images[2].boxes.push_back({{std::nan(""), 0, 60, 30}});
  std::string told;
  DetectorTrainingOptions options = quickly();
  options.object = {80, 40};
  options.report = [&](const std::string& line) { told += line; };
  const TrainedDetector trained = trainDetector(context(), images, options);
  CHECK(trained.boxesUsed == 3);
  CHECK(trained.minSize.value_or(40) < 36);
  CHECK_MESSAGE(told.find("box 1: cannot use this box in image 2: it is not four finite") != std::string::npos, told);
}

TEST_CASE("training refuses unfit data and options, and says which") {
  std::vector<LabelledImage> images = someArrows(1);
  const std::vector<LazyImage> small{picture({40, 40}, 1)};
  const auto refuse = [&](const DetectorTrainingOptions& options, const char* words) {
    checkError([&] { trainDetector(context(), images, options); }, ErrorKind::Argument, {words});
  };
  refuse({.window = cv::Size(33, 32)}, "multiples of 8");
  refuse({.object = cv::Size2f(0, 9)}, "--object is '0x9'");
  refuse({.rounds = -1}, "--rounds is -1");
  images[0].size = {500, 500};
  refuse(quickly(), "image 0 is 120x100, but its boxes were placed on 500x500");
  checkError([] { trainDetector(context(), {}); }, ErrorKind::File, {"no box"});
  checkError([&] { trainDetectorOnCrops(context(), small, {}); }, ErrorKind::Argument, {"negatives"});
  checkError([&] { trainDetectorOnCrops(context(), small, small); }, ErrorKind::File, {"positive 0: it is 40x40"});
  checkError([] { (void)LazyImage(cv::Mat(9, 9, CV_32F)); }, ErrorKind::Argument, {"8-bit"});
  checkError([] { (void)LazyImage("a", nullptr); }, ErrorKind::Argument, {"function"});

  const TemporaryFolder folder;
  checkError([&] { findImages(folder / "gone"); }, ErrorKind::File, {"does not exist"});
  checkError([&] { findSceneCategories(folder / "gone"); }, ErrorKind::File, {"gone"});
  checkError([&] { training::checkCategories({{{"a", small}, {"caf\xE9", small}}}); }, ErrorKind::Argument, {"UTF-8"});
  checkError([&] { training::checkCategories({{{"a", small}, {"b", small}}}, 2); }, ErrorKind::Argument, {"2 folds"});
}

TEST_CASE("a checkpoint cancels training at any step, and the context can then be used again") {
  const std::vector<LabelledImage> images = someArrows(3);
  DetectorTrainingOptions options = quickly();
  int steps = 0;
  options.checkpoint = [&] { ++steps; };
  const HogModel whole = trainDetector(context(), images, options).model;
  for (const int done : {0, steps / 2, steps - 1}) {
    options.checkpoint = cancelAfter(done);
    CHECK_THROWS_AS(trainDetector(context(), images, options), Cancelled);
  }
  CHECK(trainDetector(context(), images, quickly()).model == whole);
  CHECK_THROWS_AS(trainTargets({.checkpoint = cancelAfter(30)}), Cancelled);
}

TEST_CASE("scenes are learnt from images in memory, unless that is cancelled") {
  const std::vector<SceneCategory> categories{{"across", {streaks(true, 1), streaks(true, 2)}},
                                              {"down", {streaks(false, 3), streaks(false, 4)}}};
  SceneTrainer trainer(context(), categories);
  CHECK(SceneClassifier(context(), trainer.train()).classify(streaks(false, 9)).label == "down");
  checkError([&] { trainer.crossValidate(3); }, ErrorKind::Argument, {"too few for 3 folds"});
  CHECK_THROWS_AS(SceneTrainer(context(), categories, {.checkpoint = cancelAfter(2)}).train(), Cancelled);
}
