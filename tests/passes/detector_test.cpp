#include <fragsight/detector.hpp>

#include <cmath>
#include <opencv2/imgproc.hpp>

#include "passes/common/suppression.hpp"
#include "passes/hog/scan_plan.hpp"
#include "tests/support/support.hpp"

using namespace fragsight;
using namespace fragsight::test;

TEST_CASE("sizes A, B, A give A's result twice, and what a fresh detector gives") {
  const std::vector<cv::Mat> images{picture({101, 77}, 1), picture({233, 190}, 3), picture({31, 260}, 1),
                                    picture({5, 5}, 3), picture({101, 77}, 3)};
  for (const Executor executor : kExecutors) {
    Detector detector(context(), smallModel(), {.executor = executor});
    const auto first = detector.detect(images[0]);
    REQUIRE(!first.empty());
    for (const cv::Mat& image : images) {
      CHECK(detector.detect(image) == Detector(context(), smallModel(), {.executor = executor}).detect(image));
      CHECK(detector.detect(images[0]) == first);
    }
  }
}

TEST_CASE("two detectors live side by side, in one context or in two") {
  const cv::Mat small = picture({90, 70}, 1);
  const cv::Mat large = picture({150, 111}, 3);
  const auto firstAlone = Detector(context(), smallModel(1)).detect(small);
  const auto secondAlone = Detector(context(), smallModel(2)).detect(large);
  for (const Context& other : {context(), Context::headless()}) {
    Detector first(context(), smallModel(1));
    Detector second(other, smallModel(2));
    first.submit(small);
    second.submit(large);
    first.submit(small);
    CHECK(second.collect() == secondAlone);
    CHECK(first.collect() == firstAlone);
    CHECK(first.collect() == firstAlone);
  }
}

TEST_CASE("frames in flight come back in order, each with its own size and threshold") {
  for (const Executor executor : kExecutors) {
    Detector detector(context(), smallModel(), {.executor = executor});
    const auto frame = [&](int i) {
      detector.setThreshold(0.1F * static_cast<float>(i % 3));
      return picture({80 + i * 37 % 90, 70 + i * 53 % 70}, i % 2 == 0 ? 1 : 3, i + 1);
    };
    std::vector<std::vector<Detection>> pipelined;
    for (int i = 0; i < 8; ++i) {
      if (detector.inFlight() == 3) pipelined.push_back(detector.collect());
      cv::Mat image = frame(i);
      detector.submit(image);
      image = 0;
    }
    checkError([&] { detector.submit(frame(0)); }, ErrorKind::Argument, {"allowed, 3,", "collect"});
    checkError([&] { detector.detect(frame(0)); }, ErrorKind::Argument, {"in flight"});
    while (detector.inFlight() > 0) pipelined.push_back(detector.collect());
    checkError([&] { detector.collect(); }, ErrorKind::Argument, {"no frame"});
    for (int i = 0; i < 8; ++i) CHECK(pipelined.at(i) == detector.detect(frame(i)));
  }
}

TEST_CASE("an image smaller than the window gives nothing, unless it is enlarged") {
  Detector detector(context(), smallModel(), {.threshold = -100});
  for (const cv::Size size : {cv::Size(1, 1), {kSmallWidth - 1, 200}, {200, kSmallHeight - 1}}) {
    CHECK(detector.detect(picture(size, 1)).empty());
  }
  CHECK(!detector.detect(picture({kSmallWidth, kSmallHeight}, 1)).empty());
  CHECK(!Detector(context(), smallModel(), {.threshold = -100, .minSize = 16}).detect(picture({12, 16}, 1)).empty());
}

TEST_CASE("a panorama longer than any texture is scanned to its far end") {
  const int length = (context().limits().textureSize + 1000) / 8 * 8;
  const cv::Mat image = picture({length, kSmallHeight}, 1);
  Detector detector(context(), smallModel(),
                    {.threshold = -100, .maxSize = kSmallHeight, .padding = cv::Size(), .suppress = false});
  const auto lastScore = [&](const cv::Mat& part) {
    const auto all = detector.detect(part);
    REQUIRE(std::ssize(all) == (part.cols - kSmallWidth) / 8 + 1);
    return std::ranges::max(all, {}, [](const Detection& found) { return found.box.x; }).score;
  };
  CHECK(lastScore(image) == lastScore(image.colRange(length - 200, length)));
}

TEST_CASE("grey, BGR, BGRA and a view into a larger matrix agree") {
  const cv::Mat grey = picture({1200, 900}, 1)(cv::Rect(7, 3, 1101, 850));
  Detector detector(context(), smallModel(), {.threshold = -100, .minSize = 200});
  const auto expected = detector.detect(grey.clone());
  REQUIRE(!expected.empty());
  CHECK(detector.detect(grey) == expected);
  for (const int conversion : {cv::COLOR_GRAY2BGR, cv::COLOR_GRAY2BGRA}) {
    cv::Mat colour;
    cv::cvtColor(grey, colour, conversion);
    CHECK(detector.detect(colour) == expected);
  }
}

TEST_CASE("results are best first, inside the image, and within the options' bounds") {
  const cv::Mat image = picture({260, 200}, 1);
  DetectorOptions options{.threshold = 0.1F, .minSize = 20, .maxSize = 40};
  const auto all = Detector(context(), smallModel(), options).detect(image);
  REQUIRE(all.size() > 5);
  CHECK(std::ranges::is_sorted(all, std::greater(), &Detection::score));
  CHECK(all.back().score >= 0.1F);
  for (const auto& [box, score] : all)
    CHECK((box.x >= 0 && box.y >= 0 && box.br().x < 260.001 && box.br().y < 200.001));
  options.maxDetections = 5;
  CHECK(Detector(context(), smallModel(), options).detect(image) == std::vector(all.begin(), all.begin() + 5));

  options = {.threshold = -100, .minSize = 20, .maxSize = 40, .suppress = false};
  const auto [least, most] = std::ranges::minmax(Detector(context(), smallModel(), options).detect(image), {},
                                                 [](const Detection& found) { return found.box.height; });
  CHECK(least.box.height == doctest::Approx(20).epsilon(0.01));
  CHECK(most.box.height == doctest::Approx(20 * 1.3 * 1.3).epsilon(0.01));
}

TEST_CASE("nothing is allocated for the same size, nor for smaller ones") {
  Detector detector(context(), smallModel(), {.framesInFlight = 1});
  const auto bytesAfter = [&](cv::Size size) {
    detector.detect(picture(size, 1));
    return context().allocatedBytes();
  };
  const std::size_t bytes = bytesAfter({200, 150});
  const unsigned scores = detector.texture("scores").id;
  CHECK(bytesAfter({200, 150}) == bytes);
  for (const cv::Size size : {cv::Size(60, 50), {200, 150}}) CHECK(bytesAfter(size) == bytes);
  for (int width = 100; width > 30; width -= 3) CHECK(bytesAfter({width, 50}) == bytes);
  CHECK(detector.texture("scores").id == scores);
}

TEST_CASE("textures and times go by the stages' names") {
  Detector detector(context(), smallModel(), {.executor = Executor::Fragment, .timePasses = true});
  checkError([&] { (void)detector.texture("scores"); }, ErrorKind::Argument, {"run a frame first"});
  const cv::Mat image = picture({90, 70}, 1);
  detector.detect(image);
  std::vector<std::string> names{"frame",    "octaves",  "pyramid", "gradients", "histograms",
                                 "features", "row_sums", "scores",  "peaks"};
  CHECK(detector.textureNames() == names);
  checkClose(context().read(detector.texture("frame")), image, 0);
  names[0] = "upload";
  CHECK(std::ranges::equal(detector.passTimes(), names, {}, &PassTime::name));
}

TEST_CASE("bad images and options are refused by name, and the detector works on") {
  const auto refused = [](const DetectorOptions& options, const char* word) {
    checkError([&] { const Detector detector(context(), smallModel(), options); }, ErrorKind::Argument,
               {word, "must be"});
  };
  refused({.threshold = NAN}, "threshold");
  refused({.minSize = 0}, "minimum size");
  refused({.minSize = 50, .maxSize = 40}, "maximum size");
  refused({.scaleStep = 1}, "scale step");
  refused({.padding = cv::Size(-1, 0)}, "padding");
  refused({.overlap = 2}, "overlap");
  refused({.maxDetections = 0}, "detections");
  refused({.framesInFlight = 0}, "in flight");

  Detector detector(context(), smallModel(), {.minSize = 2});
  const auto expected = detector.detect(picture({9, 7}, 1));
  checkError([&] { detector.detect(cv::Mat()); }, ErrorKind::Argument, {"empty"});
  checkError([&] { detector.detect(cv::Mat(50, 50, CV_32F)); }, ErrorKind::Argument, {"CV_32FC1", "8-bit"});
  checkError([&] { detector.detect(cv::Mat(15000, 15000, CV_8U)); }, ErrorKind::Argument, {"200 megapixels"});
  checkError([&] { detector.detect(cv::Mat(1000, 1000, CV_8U)); }, ErrorKind::Argument,
             {"16000x16000", "minimum size"});
  CHECK(detector.detect(picture({9, 7}, 1)) == expected);
}

TEST_CASE("the pyramid has the windows that OpenCV's has") {
  const HogModel model = randomModel({});
  const ScanRange range(model, {.scaleStep = 1.05, .padding = cv::Size()});
  CHECK(ScanPlan({384, 288}, model.geometry, range).windowCount() == 5117);
  CHECK(ScanPlan({640, 480}, model.geometry, range).windowCount() == 25132);
  const ScanPlan hd({1920, 1080}, model.geometry, range);
  CHECK(hd.windowCount() == 261558);
  CHECK(hd.levels().size() == 44);
  CHECK(hd.pages().size() == 1);
}

TEST_CASE("suppression equals comparing every pair") {
  for (int seed = 1; seed <= 12; ++seed) {
    CAPTURE(seed);
    cv::RNG random(seed);
    std::vector<Detection> candidates(static_cast<std::size_t>(seed) * seed * 20);
    std::vector<Detection> expected;
    for (float score = 0; Detection & candidate : candidates) {
      const float side = std::exp(random.uniform(1.0F, 5.0F));
      candidate = {{random.uniform(-50.0F, 900.0F), random.uniform(-50.0F, 500.0F), side / 2, side}, --score};
      const auto beats = [&](const Detection& better) {
        return (better.box & candidate.box).area() > 0.5 * std::min(better.box.area(), candidate.box.area());
      };
      if (std::ranges::none_of(expected, beats)) expected.push_back(candidate);
    }
    CHECK(nonMaxSuppression(candidates, 0.5F, candidates.size()) == expected);
  }
}
