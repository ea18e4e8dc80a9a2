#include <opencv2/imgproc.hpp>

#include <fragsight/detector.hpp>

#include "apps/training/detector_trainer.hpp"
#include "apps/training/linear_svm.hpp"
#include "apps/training/samples.hpp"
#include "tests/reference/hog.hpp"
#include "tests/support/support.hpp"

using namespace fragsight;
using namespace fragsight::test;
using namespace fragsight::training;

namespace {

void drawTarget(cv::Mat& image, cv::Point centre, int radius) {
  cv::circle(image, centre, radius, cv::Scalar::all(20), cv::FILLED, cv::LINE_AA);
  cv::circle(image, centre, radius / 2, cv::Scalar::all(235), cv::FILLED, cv::LINE_AA);
}

HogModel trainTargets(TrainerOptions options) {
  HogModel design = defaultDesign();
  design.geometry.window = {32, 32};
  design.object = {4, 4, 24, 24};
  design.threshold = 0;
  const Pictures crops{20, [](int i) {
                         cv::Mat crop = picture({64, 64}, 3, 100 + i);
                         drawTarget(crop, {32, 32}, 12);
                         return crop;
                       }};
  const Pictures backgrounds{4, [](int i) { return picture({140, 110}, 3, 200 + i); }};
  options.jitters = 2;
  options.cost = 0.1;
  return DetectorTrainer(context(), design, options).train(crops, backgrounds);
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
  HogGeometry geometry = defaultDesign().geometry;
  geometry.window = {32, 32};
  const HogModel model = randomModel(geometry);
  const engine::Device::Scope scope(context().device());
  Sampler sampler(context(), Executor::Auto, model);
  REQUIRE(sampler.tileSize() == cv::Size(64, 64));
  const std::array tiles{picture({64, 64}, 3, 1), picture({64, 64}, 3, 2), picture({64, 64}, 3, 3)};
  const cv::Mat_<float> vectors = sampler.describeTiles(tiles);
  for (int i = 0; i < 3; ++i) {
    const double score = vectors.row(i).dot(cv::Mat(model.weights).t()) + model.bias;
    CHECK(std::abs(score - reference::scoreLevel(tiles[i], model, {})(2, 2)) < 5e-3);
  }
}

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
  const HogModel first = trainTargets({.seed = 7, .rounds = 1});
  CHECK(trainTargets({.seed = 7, .rounds = 1}) == first);
  CHECK(trainTargets({.seed = 8, .rounds = 1}) != first);
}
