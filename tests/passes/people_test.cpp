#include <opencv2/imgproc.hpp>

#include <fragsight/detector.hpp>

#include "tests/support/support.hpp"

using namespace fragsight;
using namespace fragsight::test;

namespace {

/// The three who walk in the open in the sample's first frame. Model-labelled.
constexpr std::array<std::array<int, 4>, 3> kWalkers{{{498, 156, 32, 78}, {252, 219, 32, 90}, {640, 239, 44, 84}}};

cv::Rect walker(int i) { return {kWalkers[i][0], kWalkers[i][1], kWalkers[i][2], kWalkers[i][3]}; }

bool finds(const std::vector<Detection>& detections, const cv::Rect2f& person) {
  return std::ranges::any_of(detections, [&](const Detection& found) {
    const float shared = (found.box & person).area();
    return shared / (found.box.area() + person.area() - shared) > 0.5;
  });
}

}  // namespace

TEST_CASE("both shipped models find the people in a street, in colour and in grey" * kNeedsSample) {
  const cv::Mat colour = sampleFrame();
  cv::Mat grey;
  cv::cvtColor(colour, grey, cv::COLOR_BGR2GRAY);
  for (const HogModel& model : {HogModel::people(), HogModel::paper()}) {
    Detector fragment(context(), model, {.executor = Executor::Fragment, .minSize = 64});
    Detector compute(context(), model, {.executor = Executor::Compute, .minSize = 64});
    for (const cv::Mat& frame : {colour, grey}) {
      INFO(model.geometry.bins, " bins, ", frame.channels(), " channels");
      const auto found = fragment.detect(frame);
      for (int i = 0; i < 3; ++i) CHECK(finds(found, walker(i)));
      CHECK(found.size() <= 5);

      const auto again = compute.detect(frame);
      REQUIRE(again.size() == found.size());
      for (std::size_t i = 0; i < found.size(); ++i) {
        CHECK(again[i].box == found[i].box);
        CHECK(std::abs(again[i].score - found[i].score) < 2e-3);
      }
    }
  }
}

TEST_CASE("a person who touches two edges of the image is found" * kNeedsSample) {
  const cv::Mat frame = sampleFrame();
  const cv::Rect person = walker(1);
  const cv::Size size(170, 190);
  for (const HogModel& model : {HogModel::people(), HogModel::paper()}) {
    Detector detector(context(), model, {.minSize = 64});
    for (int corner = 0; corner < 4; ++corner) {
      INFO(model.geometry.bins, " bins, corner ", corner);
      const cv::Point origin(corner % 2 == 0 ? person.x : person.br().x - size.width,
                             corner / 2 == 0 ? person.y : person.br().y - size.height);
      CHECK(finds(detector.detect(frame(cv::Rect(origin, size))), person - origin));
    }
  }
}

TEST_CASE("a blank image holds nobody") {
  for (const HogModel& model : {HogModel::people(), HogModel::paper()}) {
    Detector detector(context(), model);
    for (const int level : {0, 128, 255})
      CHECK(detector.detect(cv::Mat(200, 150, CV_8UC3, cv::Scalar::all(level))).empty());
  }
}
