#include <map>
#include <opencv2/imgproc.hpp>

#include <fragsight/detector.hpp>

#include "apps/bench/opencv_hog.hpp"
#include "tests/support/support.hpp"

using namespace fragsight;
using namespace fragsight::test;

namespace {

/// Within what docs/opencv.md states. OpenCV's own arctangent, good to 0.01 degrees, accounts for 0.0015.
constexpr double kTolerance = 0.002;

cv::HOGDescriptor peopleDescriptor() {
  cv::HOGDescriptor hog;
  hog.setSVMDetector(cv::HOGDescriptor::getDefaultPeopleDetector());
  return hog;
}

HogModel throughFile(const cv::HOGDescriptor& hog, const std::string& name) {
  const TemporaryFolder folder;
  hog.save(folder / name);
  return HogModel::load(folder / name);
}

/// Every window at every level, against `HOGDescriptor::detect` on the levels that `detectMultiScale` would make.
void checkScores(const cv::HOGDescriptor& hog, const cv::Mat& image, cv::Size padding) {
  HogModel model = throughFile(hog, "detector.yml");
  model.object = {{}, cv::Size2f(hog.winSize)};
  constexpr double kStep = 1.3;
  for (const Executor executor : kExecutors) {
    const DetectorOptions options{
        .executor = executor, .threshold = -1e9F, .scaleStep = kStep, .padding = padding, .suppress = false};
    std::map<std::array<int, 3>, float> ours;  // By the level's height, and the window's corner in it.
    for (const auto& [box, score] : Detector(context(), model, options).detect(image)) {
      const cv::Point2f zoom(model.object.width / box.width, model.object.height / box.height);
      ours[{cvRound(static_cast<float>(image.rows) * zoom.y), cvRound(box.x * zoom.x), cvRound(box.y * zoom.y)}] =
          score;
    }
    std::vector<double> expected;
    std::vector<double> actual;
    for (int index = 0;; ++index) {
      const double scale = std::pow(kStep, index);
      cv::Mat level;
      cv::resize(image, level, {cvRound(image.cols / scale), cvRound(image.rows / scale)}, 0, 0,
                 cv::INTER_LINEAR_EXACT);
      if (level.cols < hog.winSize.width || level.rows < hog.winSize.height) break;
      std::vector<cv::Point> corners;
      std::vector<double> scores;
      hog.detect(level, corners, scores, -1e9, hog.blockStride, padding);
      expected.insert(expected.end(), scores.begin(), scores.end());
      for (const cv::Point corner : corners) actual.push_back(ours.at({level.rows, corner.x, corner.y}));
    }
    INFO(executor, ", ", image.channels(), " channels, ", expected.size(), " windows");
    checkClose(cv::Mat(actual), cv::Mat(expected), kTolerance);
  }
}

}  // namespace

TEST_CASE("OpenCV's people detector scores as it does there, on a real frame" * kNeedsSample) {
  const cv::Mat colour = sampleFrame();
  cv::Mat grey;
  cv::cvtColor(colour, grey, cv::COLOR_BGR2GRAY);
  checkScores(peopleDescriptor(), grey, {16, 16});
  checkScores(peopleDescriptor(), colour, {});
}

TEST_CASE("so does the Daimler detector") {
  cv::HOGDescriptor hog({48, 96}, {16, 16}, {8, 8}, {8, 8}, 9);
  hog.setSVMDetector(cv::HOGDescriptor::getDaimlerPeopleDetector());
  checkScores(hog, picture({173, 151}, 1), {8, 8});
}

TEST_CASE("and so do detectors of other geometries") {
  // All clip at 0.2: OpenCV 4.6 keeps the first L2HysThreshold that a process uses.
  std::vector<cv::HOGDescriptor> descriptors{
      {{20, 20}, {10, 10}, {5, 5}, {10, 10}, 9, 1, -1, cv::HOGDescriptor::L2Hys, 0.2, true, 64, true},
      {{48, 24}, {18, 12}, {6, 4}, {6, 6}, 7, 1, 5, cv::HOGDescriptor::L2Hys, 0.2, false}};
  for (cv::HOGDescriptor& hog : descriptors) {
    std::vector<float> coefficients(hog.getDescriptorSize());
    cv::RNG(1).fill(coefficients, cv::RNG::NORMAL, 0, 0.1);
    hog.setSVMDetector(coefficients);
    checkScores(hog, picture({131, 87}, 1), {});
  }
}

TEST_CASE("every file type and the bare coefficients give one model") {
  const HogModel expected = HogModel::fromOpenCv(cv::HOGDescriptor::getDefaultPeopleDetector());
  CHECK(expected.object.height == 96);
  for (const char* name : {"a.xml", "a.yml", "a.json", "a.xml.gz", "A.YAML"}) {
    CAPTURE(std::string(name));
    CHECK(throughFile(peopleDescriptor(), name) == expected);
  }
  checkError([] { HogModel::fromOpenCv(std::vector<float>(100)); }, ErrorKind::Argument, {"100", "3780"});
  checkError([] { throughFile(cv::HOGDescriptor(), "a.xml"); }, ErrorKind::Model, {"a.xml", "setSVMDetector"});
}
