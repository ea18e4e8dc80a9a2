#include "passes/core/yuv.hpp"

#include <opencv2/imgproc.hpp>

#include "passes/catalog.hpp"
#include "passes/core/yuv_converter.hpp"
#include "tests/support/support.hpp"
#include "toolkit/drawing/drawing.hpp"

using namespace fragsight;
using namespace fragsight::test;

namespace {

YuvImage randomPlanes(cv::Size size, const YuvColour& colour) {
  YuvImage image = YuvImage::allocate(size, colour);
  cv::RNG(1).fill(image.bytes, cv::RNG::UNIFORM, 0, 256);
  return image;
}

/// By the equations of ITU-R BT.601 and BT.709, with their rounded coefficients.
cv::Mat4b referenceRgba(const YuvImage& image) {
  const bool hd = image.colour.matrix == YuvColour::kBt709;
  const bool full = image.colour.fullRange;
  cv::Mat4b rgba(image.size);
  rgba.forEach([&](cv::Vec4b& pixel, const int* place) {
    const auto pair = image.chroma().at<cv::Vec2b>(place[0] / 2, place[1] / 2);
    const double y = (image.bytes.at<uchar>(place[0], place[1]) - (full ? 0 : 16)) / (full ? 255.0 : 219.0);
    const double u = (pair[0] - 128) / (full ? 255.0 : 224.0);
    const double v = (pair[1] - 128) / (full ? 255.0 : 224.0);
    pixel = 255 * (hd ? cv::Vec4d(y + 1.5748 * v, y - 0.18732 * u - 0.46812 * v, y + 1.8556 * u, 1)
                      : cv::Vec4d(y + 1.402 * v, y - 0.34414 * u - 0.71414 * v, y + 1.772 * u, 1));
  });
  return rgba;
}

cv::Mat convertedOnGpu(const YuvImage& image, Executor executor, bool colour) {
  const engine::Device::Scope scope(deviceOf(context()));
  YuvConverter converter(context(), executor, colour, 1);
  engine::Readback readback(deviceOf(context()));
  readback.start(*dataOf(converter.convert(yuvFrame(image))).texture);
  return readback.finish().clone();
}

}  // namespace

TEST_CASE("planes become the standards' colours on the GPU, and their luma the host's grey") {
  for (const Executor executor : kExecutors) {
    for (const YuvColour colour : {YuvColour{}, YuvColour{.matrix = YuvColour::kBt709}, YuvColour{.fullRange = true}}) {
      const YuvImage image = randomPlanes({37, 21}, colour);
      const cv::Mat rgba = convertedOnGpu(image, executor, true);
      checkClose(rgba, referenceRgba(image), 1);
      CHECK(cv::norm(rgba, referenceRgba(image), cv::NORM_L1) < 0.01 * rgba.total());
      checkClose(convertedOnGpu(image, executor, false), greyOfLuma(image.luma()(cv::Rect({}, image.size)), colour), 0);
    }
  }
}

TEST_CASE("a colour comes back from planes within the rounding of their three values") {
  for (const cv::Scalar& bgr : {cv::Scalar::all(128), cv::Scalar(64, 192, 32), cv::Scalar(250, 3, 90)}) {
    cv::Mat rgba;
    cv::cvtColor(cv::Mat(5, 7, CV_8UC3, bgr), rgba, cv::COLOR_BGR2RGBA);
    // Half a step of luma and of U make 1.6 levels of blue.
    checkClose(referenceRgba(yuvOf(cv::Mat(5, 7, CV_8UC3, bgr), {YuvColour::kBt709})), rgba, 2);
  }
}

TEST_CASE("a drawing on planes has the shape's colour, and leaves every other value alone") {
  const YuvImage before = randomPlanes({120, 90}, {});
  YuvImage drawn{before.size, before.colour, before.bytes.clone()};
  render({Dot{{40, 30}, kRed, 10}}, drawn);
  checkClose(referenceRgba(drawn)(cv::Rect(37, 27, 6, 6)), cv::Mat4b(6, 6, {255, 60, 60, 255}), 2);
  cv::Mat4b change;
  cv::absdiff(referenceRgba(drawn), referenceRgba(before), change);
  change(cv::Rect(26, 16, 28, 28)).setTo(0);
  CHECK(cv::norm(change) == 0);
}

namespace {

std::vector<double> numbersIn(const Schema& schema, const Result& result) {
  std::vector<double> numbers;
  for (const Record& record : schema.records(result, Schema::Purpose::File)) {
    for (const Value& value : record) {
      if (const auto* number = std::get_if<double>(&value)) numbers.push_back(*number);
      if (const auto* named = std::get_if<NamedNumbers>(&value)) numbers.push_back(named->front().second);
    }
  }
  return numbers;
}

}  // namespace

TEST_CASE("pipelines find in planes what they find in the picture that those stand for") {
  const YuvImage image = yuvOf(picture({160, 150}, 3), {});
  cv::Mat bgr;
  cv::cvtColor(convertedOnGpu(image, Executor::Auto, true), bgr, cv::COLOR_RGBA2BGR);
  for (const std::string name : {"people", "faces", "limbs", "scenes"}) {
    const Spec& spec = specNamed(name);
    Settings settings = spec.defaults;
    if (spec.model) spec.model->load(settings, name == "faces" ? "paper" : "default");
    if (spec.find("threshold") != nullptr) spec.set(settings, "threshold", name == "people" ? -3 : 0);
    const auto pipeline = makePipeline(spec, context(), settings);
    const auto numbersOf = [&](const Frame& frame) { return numbersIn(spec.schema, pipeline->run(frame)); };
    CAPTURE(name);
    const auto expected = numbersOf(exclusiveFrame(pipeline->needsColour() ? bgr : greyOfLuma(image.luma(), {})));
    CHECK((name == "faces" || !expected.empty()));
    CHECK(numbersOf(pipeline->preparePlanes(image, {})) == expected);
  }
}
