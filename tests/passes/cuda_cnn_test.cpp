#include "tests/support/networks.hpp"

using namespace fragsight;
using namespace fragsight::test;

namespace {

void checkAgreesWithShaders(const FaceOptions& path) {
  const cv::Mat image = footballer()(cv::Rect(150, 30, 170, 130));
  for (const FaceModel& model : {FaceModel::standard(), FaceModel::paper()}) {
    const std::vector<Face> faces = FaceDetector(context(), model, path).detect(image);
    for (const Executor executor : kExecutors) {
      const std::vector<Face> fallback = FaceDetector(context(), model, {executor, Cuda::Off}).detect(image);
      REQUIRE((faces.size() == 1 && fallback.size() == 1));
      CHECK(cv::norm(faces[0].box.tl() - fallback[0].box.tl()) < 0.1);
      CHECK(std::abs(faces[0].score - fallback[0].score) < 0.005);
      CHECK(std::abs(faces[0].yaw - fallback[0].yaw) < 0.3);
    }
  }
}

void checkTexturesOfAnImage(const FaceOptions& path) {
  FaceDetector detector(context(), modelOf(smallNetwork()), path);
  FaceDetector fallback(context(), modelOf(smallNetwork()), {.cuda = Cuda::Off});
  for (const cv::Size size : {cv::Size(64, 50), cv::Size(131, 77)}) {
    cv::Mat image = picture(size, 3);
    fallback.detect(image);
    detector.detect(image);
    image = 0;
    CHECK(detector.textureNames() == std::vector<std::string>{"frame", "octaves", "pyramid"});
    for (const char* name : {"frame", "pyramid"})
      checkClose(context().read(detector.texture(name)), context().read(fallback.texture(name)), 0);
  }
}

}  // namespace

TEST_CASE("CUDA: dense evaluation equals the network window by window" * kNeedsCuda) {
  checkDenseEqualsWindowByWindow({.cuda = Cuda::On});
}
TEST_CASE("CUDA: outputs match PyTorch's for a seeded network" * kNeedsCuda) {
  checkAgreesWithPyTorch({.cuda = Cuda::On});
}
TEST_CASE("CUDA: just the windows that reach the floor are listed" * kNeedsCuda) {
  checkFloorChoosesWindows({.cuda = Cuda::On});
}
TEST_CASE("CUDA: tiles and atlas pages leave no seam" * kNeedsCuda) { checkPagesLeaveNoSeam({.cuda = Cuda::On}); }
TEST_CASE("CUDA: sizes, frames in flight and textures give the same" * kNeedsCuda) {
  checkSizesAndFramesInFlight({.cuda = Cuda::On});
}
TEST_CASE("CUDA: an image that went past GL has its textures all the same" * kNeedsCuda) {
  checkTexturesOfAnImage({.cuda = Cuda::On});
}
TEST_CASE("CUDA: the shipped models find what their fallbacks find" * kNeedsCuda) {
  checkAgreesWithShaders({.cuda = Cuda::On});
}
