#include <opencv2/imgproc.hpp>

#include "passes/common/opencv_geometry.hpp"
#include "passes/common/safetensors.hpp"
#include "tests/support/networks.hpp"

using namespace fragsight;
using namespace fragsight::test;

namespace {

/// In `footballer()`, read off the picture.
const cv::Point2f kFaceCentre(244, 113);
constexpr float kFaceSide = 30;

/// His face in the middle of a square, turned clockwise and so many pixels wide.
cv::Mat portrait(int side, float face, float degrees = 0) {
  cv::Mat image = footballer();
  const float scale = face / kFaceSide;
  if (scale < 1) cv::GaussianBlur(image, image, {}, 0.35 / scale);
  cv::Matx23d warp = cv::getRotationMatrix2D_(kFaceCentre, -degrees, scale);
  warp(0, 2) += side / 2.0 - kFaceCentre.x;
  warp(1, 2) += side / 2.0 - kFaceCentre.y;
  cv::Mat result;
  cv::warpAffine(image, result, warp, {side, side}, cv::INTER_CUBIC, cv::BORDER_REPLICATE);
  return result;
}

Face onlyFace(FaceDetector& detector, const cv::Mat& image, float side) {
  const std::vector<Face> faces = detector.detect(image);
  REQUIRE(faces.size() == 1);
  const float corner = (static_cast<float>(image.cols) - side) / 2;
  const cv::Rect2f truth(corner, corner, side, side);
  const float shared = (faces[0].box & truth).area();
  CHECK(shared / (faces[0].box.area() + truth.area() - shared) > 0.5);
  return faces[0];
}

}  // namespace

TEST_CASE("both models find a real face, and its pose follows turning and mirroring") {
  for (const FaceModel& model : {FaceModel::standard(), FaceModel::paper()}) {
    FaceDetector detector(context(), model);
    const Face upright = onlyFace(detector, portrait(80, 34), 34);
    CHECK(upright.yaw < -10);  // He looks to the image's right.
    CHECK(upright.pitch.has_value() == (networkOf(model).head == Head::Direct));
    cv::Mat mirrored;
    cv::flip(portrait(80, 34), mirrored, 1);
    CHECK(std::abs(onlyFace(detector, mirrored, 34).yaw + upright.yaw) < 15);
    for (const float roll : {-40.0F, 40.0F})
      CHECK(std::abs(onlyFace(detector, portrait(80, 34, roll - upright.roll), 34).roll - roll) < 10);
    CHECK(detector.detect(footballer()(cv::Rect(100, 170, 200, 150))).empty());
    CHECK(detector.detect(cv::Mat(60, 60, CV_8U, cv::Scalar(90))).empty());
  }
}

TEST_CASE("faces are found from 16 pixels to the whole frame, and the limits on size hold") {
  FaceDetector small(context(), FaceModel::standard(), {.minSize = 16});
  onlyFace(small, portrait(48, 16), 16);
  FaceDetector large(context(), FaceModel::standard(), {.minSize = 100});
  onlyFace(large, portrait(500, 500), 500);
  CHECK(large.detect(portrait(200, 34)).empty());
  CHECK(FaceDetector(context(), FaceModel::standard(), {.maxSize = 24}).detect(portrait(100, 70)).empty());
}

TEST_CASE("a finer stride or scale step gives much the same score") {
  const cv::Mat image = portrait(64, 34);
  FaceDetector usual(context(), FaceModel::standard());
  const float score = onlyFace(usual, image, 34).score;
  for (const FaceOptions& options : {FaceOptions{.stride = 2}, FaceOptions{.scaleStep = 1.15}}) {
    FaceDetector finer(context(), FaceModel::standard(), options);
    CHECK(std::abs(onlyFace(finer, image, 34).score - score) < 0.1);
  }
}

TEST_CASE("bad face options and images are refused by name") {
  const FaceModel model = modelOf(smallNetwork());
  const auto refused = [&](const FaceOptions& options, const char* word) {
    checkError([&] { const FaceDetector detector(context(), model, options); }, ErrorKind::Argument, {word, "must be"});
  };
  for (const int stride : {-4, 0, 3, 8}) refused({.stride = stride}, "stride");
  for (const float threshold : {NAN, -1.0F, 50.0F}) refused({.threshold = threshold}, "threshold");
  refused({.minSize = 1}, "minimum size");
  refused({.minSize = 30, .maxSize = 20}, "maximum size");
  refused({.scaleStep = 1}, "scale step");
  refused({.maxFaces = 0}, "most faces");
  refused({.framesInFlight = 0}, "in flight");
  FaceDetector detector(context(), model, {.minSize = 2.25F});
  checkError([&] { detector.detect(cv::Mat()); }, ErrorKind::Argument, {"empty"});
  checkError([&] { detector.detect(cv::Mat(5000, 5000, CV_8U)); }, ErrorKind::Argument, {"raise the minimum size"});
  CHECK(detector.inFlight() == 0);
}

TEST_CASE("CUDA is used where it can be, and demanding it elsewhere is an error with the reason") {
  const FaceModel model = modelOf(smallNetwork());
  const std::string problem = context().cuda().problem;
  CHECK(FaceDetector(context(), model).usesCuda() == problem.empty());
  CHECK(!FaceDetector(context(), model, {.cuda = Cuda::Off}).usesCuda());
  if (problem.empty()) return;
  checkError([&] { const FaceDetector detector(context(), model, {.cuda = Cuda::On}); }, ErrorKind::Device, {problem});
}

TEST_CASE("a damaged face model is refused with what is wrong") {
  const TemporaryFolder folder;
  const std::string whole = readText(testData("direct.safetensors"));
  const auto refused = [&](const std::function<void(TensorFile&)>& damage, const char* words) {
    TensorFile file = TensorFile::decode(whole);
    damage(file);
    writeText(folder / "m", file.encode());
    checkError([&] { FaceModel::load(folder / "m"); }, ErrorKind::Model, {folder / "m", words});
  };
  refused([](TensorFile& file) { file.metadata["format_version"] = "2"; }, "update fragsight");
  refused([](TensorFile& file) { file.metadata["kind"] = "hog-detector"; }, "hog-detector");
  refused([](TensorFile& file) { file.metadata["layers"] = "[]"; }, "number of layers");
  refused([](TensorFile& file) { file.metadata["layers"] = "[{}]"; }, "metadata");
  refused([](TensorFile& file) { file.metadata["detection"] = R"({"head": "other"})"; }, "other");
  refused([](TensorFile& file) { file.tensors.erase("layer1.weights"); }, "layer1.weights");
  refused([](TensorFile& file) { file.tensors.erase("layer0.subsampling_gain"); }, "layer0.subsampling_gain");
  refused([](TensorFile& file) { file.tensors["layer1.bias"].values[0] = NAN; }, "NaN");
  refused([](TensorFile& file) { file.tensors["layer1.weights"] = file.tensors["layer0.weights"]; }, "takes 1 maps");
  writeText(folder / "m", whole.substr(0, whole.size() / 2));
  checkError([&] { FaceModel::load(folder / "m"); }, ErrorKind::Model, {"cut short"});
}
