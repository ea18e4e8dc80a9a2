// tests/module has the layouts, the options and the files. This file checks the shaders, and what only C++ can reach.
#include <opencv2/imgproc.hpp>

#include <fragsight/drawing.hpp>
#include <fragsight/pose_estimator.hpp>

#include "passes/core/frame.hpp"
#include "passes/scenes/embedder.hpp"
#include "tests/engine/host.hpp"
#include "toolkit/media/codecs.hpp"
#include "toolkit/regression/npy.hpp"

using namespace fragsight;
using namespace fragsight::test;

namespace {

NetworkModel toyNamed(const std::string& name) {
  return NetworkModel::load(testData("networks/toys/" + name + ".onnx"));
}

cv::Mat mosaic() { return media::readImage(testData("networks/toys/mosaic.png")); }

cv::Mat expectedOf(const std::string& name) {
  const Tensor tensor = regression::readNpyTensor(testData("networks/toys/" + name + ".npy"));
  return cv::Mat(tensor.values, true).reshape(1, tensor.shape[0]);
}

/// They are laid out as the reference's.
cv::Mat rowsOf(std::span<const DetectedObject> objects) {
  cv::Mat rows;
  for (const auto& [box, score, id, name, keypoints] : objects) {
    std::vector row{box.x, box.y, box.width, box.height, score, static_cast<float>(id)};
    for (const Keypoint& point : keypoints) {
      row.insert(row.end(), {point.position.x, point.position.y});
      if (keypoints.size() == 17) row.push_back(point.score);
    }
    rows.push_back(cv::Mat(row).reshape(1, 1));
  }
  return rows;
}

ObjectOptions exactOn(Executor executor, std::vector<std::string> names = {}) {
  return {.names = std::move(names), .precision = Precision::Fp32, .batch = 4, .executor = executor};
}

}  // namespace

TEST_CASE("each decoder finds what the reference found, alone and at any place in a batch") {
  const std::vector<std::string> colours{"red", "green", "blue"};
  const std::vector<std::string> none;
  for (const Executor executor : kExecutors) {
    for (const std::string name : {"yolox", "yolov8_pose", "yunet"}) {
      CAPTURE(executor);
      CAPTURE(name);
      const cv::Mat image = name == "yunet" ? mosaic()(cv::Rect(0, 0, 64, 64)) : mosaic();
      ObjectDetector detector(context(), toyNamed(name), exactOn(executor, name == "yolox" ? colours : none));
      // The first runs alone, and the other three together.
      for (int i = 0; i < 4; ++i) detector.submit(i == 1 ? cv::Mat(image.size(), CV_8UC1, 255) : image);
      for (int i = 0; i < 4; ++i) {
        if (i == 1) {
          CHECK(detector.collect().empty());
        } else {
          checkClose(rowsOf(detector.collect()), expectedOf(name), 2e-3);
        }
      }
    }
  }
}

TEST_CASE("a letterbox is grey around the picture, and the picture is scaled as cv::resize does") {
  const cv::Mat image = picture({150, 75}, 3);
  cv::Mat expected;
  cv::resize(image, expected, {64, 32});
  cv::copyMakeBorder(expected, expected, 16, 16, 0, 0, cv::BORDER_CONSTANT, cv::Scalar::all(114));
  cv::cvtColor(expected, expected, cv::COLOR_BGR2RGBA);
  ObjectDetector detector(context(), toyNamed("yolov8_pose"), exactOn(Executor::Fragment));
  detector.detect(image);
  checkClose(context().read(detector.texture("input")), expected, 1);
}

TEST_CASE("a threshold holds for the frames after it, and a frame that fails leaves the others alone") {
  ObjectOptions options = exactOn(Executor::Fragment, {"red", "green", "blue"});
  options.tile = 128;
  ObjectDetector detector(context(), toyNamed("yolox"), options);
  detector.submit(mosaic());
  detector.submit(mosaic());
  checkError([&] { detector.submit(cv::Mat(7000, 7000, CV_8UC1)); }, ErrorKind::Argument, {"tiles", "--tile"});
  detector.setThreshold(1);
  detector.submit(mosaic());
  for (int i = 0; i < 2; ++i) CHECK(std::ssize(detector.collect()) == expectedOf("yolox").rows);
  while (!detector.ready()) continue;
  CHECK(detector.collect().empty());
}

TEST_CASE("MoveNet's keypoints in given boxes are the reference's") {
  const std::array boxes{cv::Rect2f(20, 10, 40, 76.8F), cv::Rect2f(70, 30, 76.8F, 50)};
  for (const Executor executor : kExecutors) {
    CAPTURE(executor);
    PoseEstimator estimator(context(), toyNamed("movenet"), {}, exactOn(executor));
    const std::vector<DetectedObject> people = estimator.estimate(Frame(mosaic()), boxes);
    checkClose(rowsOf(people).colRange(6, 57), expectedOf("movenet"), 0.03);
    CHECK(estimator.estimate(Frame(mosaic()), {}).empty());
    cv::Mat drawn = mosaic();
    draw(drawn, people);
    CHECK(cv::norm(drawn, mosaic()) > 0);
  }
}

TEST_CASE("a host's texture may change as soon as it has been submitted for its poses") {
  const Host host;
  const Context adopted = Context::adopt();
  ObjectOptions options = exactOn(Executor::Fragment, {"person", "green", "blue"});
  options.maxDetections = 2;
  PoseEstimator estimator(adopted, toyNamed("movenet"), toyNamed("yolox"), options);
  const std::vector<DetectedObject> expected = estimator.estimate(mosaic());
  REQUIRE(expected.size() == 2);
  cv::Mat flipped;
  cv::flip(mosaic(), flipped, 0);
  TextureView texture = adopted.wrap(makeTexture(flipped, GL_RGB8, GL_BGR));
  texture.bottomUp = true;
  for (int i = 0; i < 2; ++i) estimator.submit(texture);
  glClearTexImage(texture.id, 0, GL_RGB, GL_UNSIGNED_BYTE, nullptr);
  estimator.submit(texture);
  for (int i = 0; i < 2; ++i) checkClose(rowsOf(estimator.collect()), rowsOf(expected), 1e-3);
  CHECK(estimator.collect().empty());
}

TEST_CASE("an embedding is the mean of each channel over a picture that shrinks without aliasing") {
  // One bilinear sample for each pixel would miss these stripes.
  cv::Mat image(48, 64, CV_8UC3, cv::Scalar(0, 0, 40));
  for (int x = 0; x < image.cols; x += 8) image.colRange(x, x + 2).setTo(cv::Scalar(0, 120, 40));
  const engine::Device::Scope scope(deviceOf(context()));
  engine::Workspace workspace(context(), {});
  SceneEmbedder embedder(
      workspace, {NetworkModel::load(testData("networks/copy.onnx")), "", PixelRange::Bytes, ColourOrder::Rgb, {8, 6}});
  embedder.submit(exclusiveFrame(image));
  const WordVector vector = embedder.collect();
  REQUIRE(vector.size() == 2);
  // Red is 40, and green a quarter of 120.
  CHECK(vector[0].second == doctest::Approx(0.8).epsilon(1e-4));
  CHECK(vector[1].second == doctest::Approx(0.6).epsilon(1e-4));
}
