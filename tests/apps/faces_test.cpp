#include <opencv2/imgproc.hpp>

#include "passes/common/opencv_geometry.hpp"
#include "tests/support/networks.hpp"
#include "tests/support/shell.hpp"

using namespace fragsight;
using namespace fragsight::test;

TEST_CASE_FIXTURE(Shell, "a face has the documented fields, and its arrow points the way it looks") {
  const cv::Mat image = footballer()(cv::Rect(190, 60, 110, 100)).clone();
  media::writeImage(folder / "f.png", image);
  const Outcome outcome = run("faces gone.png f.png --cuda OFF --draw out");
  CHECK(outcome.status == 1);
  const Face face = FaceDetector(context(), FaceModel::standard(), {.cuda = Cuda::Off}).detect(image).at(0);
  const json found = outcome.lines().at(1).at("detections").at(0);
  CHECK(found.size() == 5);
  for (const auto& [name, value] :
       {std::pair("score", face.score), {"yaw", face.yaw}, {"roll", face.roll}, {"pitch", *face.pitch}})
    CHECK(std::abs(found.at(name).get<float>() - value) < 0.0051);
  CHECK(std::abs(found["box"][2].get<float>() - face.box.width) < 0.0051);

  cv::Mat yellow;
  cv::inRange(media::readImage(folder / "out/f.png"), cv::Scalar(0, 190, 220), cv::Scalar(70, 255, 255), yellow);
  const cv::Rect arrow = cv::boundingRect(yellow(face.box));
  CHECK(arrow.br().x > 0.65 * face.box.width);

  CHECK(!run("faces f.png --model paper").lines().at(0).at("detections").at(0).contains("pitch"));
}

TEST_CASE_FIXTURE(Shell, "info says whether CUDA can be used, and a run that demands it in vain does not start") {
  const CudaInfo cuda = context().cuda();
  CHECK(
      holds(run("info").out, cuda.problem.empty() ? "CUDA: used, on " + cuda.name : "CUDA: not used: " + cuda.problem));
  const std::string here = fmt::format("faces a.png --device {}", context().info().index);
  checkRefused(here + " --cuda on", "CUDA was asked for", "CUDA_VISIBLE_DEVICES=");
  CHECK(run(here, "CUDA_VISIBLE_DEVICES=").status == 0);
  checkRefused("faces a.png --cuda maybe", "--cuda");
  checkRefused("faces a.png --window-stride 3", "power of two");
  checkRefused("faces a.png --model m", "face-network");
}
