#include <opencv2/imgproc.hpp>

#include "passes/common/opencv_geometry.hpp"
#include "tests/reference/hog.hpp"
#include "tests/support/shell.hpp"
#include "toolkit/training/detector_setup.hpp"
#include "toolkit/training/linear_svm.hpp"
#include "toolkit/training/samples.hpp"
#include "toolkit/training/views.hpp"
#include "toolkit/training/window_choice.hpp"

using namespace fragsight;
using namespace fragsight::test;
using namespace fragsight::training;

namespace {

HogModel designFor(const std::vector<cv::Size2d>& sizes, const WindowOptions& fixed = {}) {
  return untrained(designForBoxes(presetDesign(TrainingPreset::Default), sizes, fixed));
}

}  // namespace

TEST_CASE("the SVM finds the widest margin, however far the data lie from the origin") {
  const cv::Mat_<float> positives({2, 2}, {103, 50, 104, 58});
  const cv::Mat_<float> negatives({2, 2}, {101, 50, 100, 42});
  const LinearClassifier svm = fitSvm(positives, negatives, {100, 100}, 1);
  CHECK(svm.weights[0] == doctest::Approx(1).epsilon(0.05));
  CHECK(std::abs(svm.weights[1]) < 0.05);
  CHECK(std::abs(102 * svm.weights[0] + 50 * svm.weights[1] + svm.bias) < 0.1);
}

TEST_CASE("a tile's vector is the features of its middle window, whatever lies beside it") {
  HogGeometry geometry = presetDesign(TrainingPreset::Default).geometry;
  geometry.window = {32, 32};
  const HogModel model = randomModel(geometry);
  const engine::Device::Scope scope(deviceOf(context()));
  Sampler sampler(context(), Executor::Auto, model, 1);
  REQUIRE(sampler.tileSize() == cv::Size(64, 64));
  const std::array tiles{picture({64, 64}, 3, 1), picture({64, 64}, 3, 2), picture({64, 64}, 3, 3)};
  const cv::Mat_<float> vectors = sampler.describeTiles(tiles);
  for (int i = 0; i < 3; ++i) {
    const double score = vectors.row(i).dot(cv::Mat(model.weights).reshape(1, 1)) + model.bias;
    CHECK(std::abs(score - reference::scoreLevel(tiles[i], model, {})(2, 2)) < 5e-3);
  }
}

TEST_CASE("the window suits the boxes' shape and size") {
  const HogModel wide = designFor({{400, 100}, {800, 200}, {300, 300}});
  CHECK(wide.object == cv::Rect2f(8, 10, 112, 28));
  CHECK(wide.geometry.window == cv::Size(128, 48));
  const HogModel small = designFor({{30, 30}, {90, 90}});
  CHECK(small.object.size() == cv::Size2f(27, 27));
  CHECK(small.geometry.cell == cv::Size(4, 4));
  CHECK(designFor({{6, 6}}).object.size() == cv::Size2f(20, 20));
  CHECK(designFor({{50, 100}}, {.window = cv::Size(64, 64)}).object == cv::Rect2f(20, 8, 24, 48));
  CHECK(designFor({{50, 100}}, {.object = cv::Size2f(64, 48)}).geometry.window == cv::Size(80, 64));
  for (const double aspect : {1e-3, 0.1, 0.7, 3.0, 1e3}) {
    for (const double height : {1.0, 23.0, 37.0, 5000.0}) CHECK_NOTHROW(designFor({{aspect * height, height}}));
  }
}

TEST_CASE("a crop has the box in its middle at the window's scale, and a view keeps labels on their objects") {
  cv::Mat image(1300, 1800, CV_8UC1, cv::Scalar());
  const cv::Rect box(803, 611, 90, 60);
  image(box) = 255;
  const auto checkBright = [](const cv::Mat& picture, const cv::Rect2d& expected) {
    const cv::Moments moments = cv::moments(picture);
    const cv::Point2d centre(moments.m10 / moments.m00 + 0.5, moments.m01 / moments.m00 + 0.5);
    CHECK(cv::norm(centre - (expected.tl() + expected.br()) / 2) < 0.1);
    CHECK(moments.m00 / 255 == doctest::Approx(expected.area()).epsilon(0.01));
  };
  checkBright(cropAround(image, box, 0.75, {160, 100}), {20, 10, 120, 80});
  checkBright(cropAround(image, box, 7.5, {400, 20}), {194, 6, 12, 8});

  cv::RNG random(1);
  const std::vector<View> views = viewsOf(image, std::array{LabelledBox{box}}, true, random);
  REQUIRE(views.size() == 2);
  CHECK(views[1].labels[0].box.size() == cv::Size2d(90, 60));
  for (const View& view : views) {
    CHECK(view.picture.total() < 1.01e6);
    const cv::Rect2d& object = view.labels[0].box;
    checkBright(view.picture, object);
    CHECK(!view.isBackground(object + cv::Point2d(20, 0)));
    CHECK(view.isBackground({object.tl(), object.size() / 2.0}));
  }
  CHECK(!View{{}, {{box, BoxRole::Crowd}}}.isBackground({810, 620, 10, 10}));
}

TEST_CASE_FIXTURE(Shell, "training on boxes names each that it cannot use, and repeats itself") {
  for (const char* name : {"in/a.png", "in/b.png", "in/c.png", "in/turned.png", "in/unlisted.png"}) addPicture(name);
  writeText(folder / "in/broken.png", "no picture");
  writeText(folder / "boxes.csv",
            "image,x,y,width,height,image_width,image_height\n"
            "a.png,5,5,40,40\na.png,5,5,40,41\na.png,80,5,40,40\na.png,200,5,40,40\na.png,5,5,0,0\n"
            "b.png,50,20,40,40\nb.png,5,5,9,9\nb.png,5,60,70,10\nc.png,5,5,x,40\n"
            "turned.png,5,5,40,40,75,97\ngone.png,5,5,40,40\nbroken.png,5,5,40,40\n");
  const std::string train = "train detector --images in --boxes boxes.csv --preset paper --rounds 1 ";
  const Outcome outcome = run(train + "-o new");
  INFO(outcome.err);
  REQUIRE(outcome.status == 0);
  for (const char* words : {"line 3: cannot use this box in in/a.png: it repeats boxes.csv, line 2",
                            "line 4: cannot use this box in in/a.png: 57% of it lies outside",
                            "line 5: cannot use this box in in/a.png: it lies outside the 97x75 image",
                            "line 6: cannot use this box in in/a.png: it has no area",
                            "line 8: cannot use this box in in/b.png: at 9x9 it is too small",
                            "line 9: cannot use this box in in/b.png: at 70x10 it is too wide",
                            "line 10: cannot use this box in in/c.png: its width is 'x'", "EXIF",
                            "line 12: cannot use 1 box: there is no image 'gone.png'", "in/broken.png: ",
                            "no labels for 1 image (in/unlisted.png)", "training on 2 boxes in 4 images"}) {
    CHECK_MESSAGE(holds(outcome.err, words), words);
  }
  // The box that is too small has no say in the window.
  CHECK(HogModel::load(folder / "new").object.size() == cv::Size2f(36, 36));
  CHECK(HogModel::load(folder / "new").className.empty());
  REQUIRE(run(train + "-o again").status == 0);
  CHECK(readText(folder / "again") == readText(folder / "new"));

  checkRefused(train + "-o boxes.csv", "is an input");
  checkRefused(train + "--window 32x32 --object 0x0 -o new", "--object is '0x0'");
  checkRefused("train detector --images in -o new", "--boxes");
  checkRefused("train detector -o new", "--images and --boxes");
  writeText(folder / "boxes.csv", "image,x,y,width,height\nz.png,5,5,40,40\n");
  checkRefused(train + "-o new", "none of the images is labelled");
  writeText(folder / "boxes.csv", "image,x,y,width,height\na.png\n");
  checkRefused(train + "-o new", "no box to learn from");
}

TEST_CASE_FIXTURE(Shell, "a trained model remembers its class and its smallest size") {
  for (const char* name : {"in/a.png", "in/b.png"}) addPicture(name);
  writeText(folder / "in/notes.txt", "text");
  writeText(folder / "boxes.csv", "image,x,y,width,height,class\na.png,5,5,14,14,bolt\nb.png,50,20,14,14,bolt\n");
  const Outcome trained = run("train detector --images in --boxes boxes.csv --preset paper --rounds 0 -o new");
  REQUIRE_MESSAGE(trained.status == 0, trained.err);
  CHECK(holds(trained.err, "skipped 1 file"));
  const HogModel model = HogModel::load(folder / "new");
  CHECK(model.className == "bolt");
  REQUIRE(model.minSize.value_or(99) <= 14);
  const std::string detect = "detect in/a.png --model new --threshold -9 ";
  CHECK(run(detect).out == run(fmt::format("{}--min-size {}", detect, *model.minSize)).out);
  CHECK(run(detect).out != run(detect + "--min-size 20").out);
  CHECK(json::parse(run(detect + "--format coco").out).at("categories").at(0).at("name") == "bolt");
  CHECK(json::parse(run(detect + "--format coco --class nut").out).at("categories").at(0).at("name") == "nut");
}

TEST_CASE_FIXTURE(Shell, "a refusal names the flag, and a model replaces no other kind of file") {
  addPicture("in/a.png");
  const std::string train = "train detector --positives in --negatives in ";
  checkRefused(train + "--window 64 -o m", "--window is '64'; it must be WIDTHxHEIGHT");
  checkRefused(train + "--object 0x9 -o m", "--object is '0x9'");
  checkRefused(train + "--window 32X24 --object 40x10 -o m", "--object must fit in the 32x24 window");
  for (const char* flag : {"--jitters", "--rounds", "--cost"})
    checkRefused(fmt::format("{}{} 5000 -o m", train, flag), fmt::format("{} is 5000", flag));
  writeText(folder / "test.csv", "image,x,y,w,h\n");
  checkRefused(train + "--window 32x24 -o test.csv", "not a model");
  CHECK(readText(folder / "test.csv") == "image,x,y,w,h\n");
}
