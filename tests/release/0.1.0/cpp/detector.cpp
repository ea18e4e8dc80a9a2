#include <fragsight/detector.hpp>

#include "check.hpp"

using namespace fragsight;

namespace {

void checkTypes() {
  const DetectorOptions usual;
  CHECK(usual.executor == Executor::Auto && !usual.threshold && !usual.minSize && !usual.maxSize && !usual.scaleStep);
  CHECK(!usual.padding && usual.suppress && usual.overlap == 0.55F && !usual.maxDetections);
  CHECK(usual.framesInFlight == 3 && !usual.timePasses);
  const DetectorOptions named{.executor = Executor::Compute,
                              .threshold = 1,
                              .minSize = 2,
                              .maxSize = 3,
                              .scaleStep = 4,
                              .padding = cv::Size(5, 6),
                              .suppress = false,
                              .overlap = 7,
                              .maxDetections = 8,
                              .framesInFlight = 9,
                              .timePasses = true};
  for (const auto& o : {named, DetectorOptions{Executor::Compute, 1, 2, 3, 4, cv::Size(5, 6), false, 7, 8, 9, true}}) {
    CHECK(o.executor == Executor::Compute && *o.threshold == 1 && *o.minSize == 2 && *o.maxSize == 3);
    CHECK(*o.scaleStep == 4 && o.padding->height == 6 && !o.suppress && o.overlap == 7 && *o.maxDetections == 8);
    CHECK(o.framesInFlight == 9 && o.timePasses);
  }
  CHECK(Detection{{1, 2, 3, 4}, 5} == Detection{.box = {1, 2, 3, 4}, .score = 5} && Detection().score == 0);
  CHECK(Detection{{}, 5} != Detection());
}

bool showsThePerson(const std::vector<Detection>& found) {
  const auto& [box, score] = found.at(0);
  return overlap(as<cv::Rect2f>(box), {34, 20, 44, 120}) > 0.5F && as<float>(score) > 0;
}

void checkHeadless(const cv::Mat& image) {
  const Context context = Context::headless();
  Detector detector(context, HogModel::load("stored/models/signs.safetensors"));
  CHECK(overlap(detector.detect(picture("sign")).at(0).box, {20, 16, 24, 24}) > 0.6F);
  CHECK(detector.executor() != Executor::Auto && detector.passTimes().empty());
  CHECK(as<std::size_t>(context.allocatedBytes()) > 0);
  context.setMaxMegapixels(0.01);
  CHECK_THROWS(Argument, detector.detect(image));
}

}  // namespace

void checkDetector() {
  checkTypes();
  const cv::Mat image = picture("person");
  checkHeadless(image);

  const Context context = Context::adopt();
  Detector detector = moved(
      Detector(context, HogModel::people(), {.executor = Executor::Fragment, .framesInFlight = 2, .timePasses = true}));
  CHECK(std::as_const(detector).executor() == Executor::Fragment);
  const auto found = as<std::vector<Detection>>(detector.detect(image));
  CHECK(showsThePerson(found) && found == detector.detect(image));
  checkInspection(context, detector);
  CHECK(showsThePerson(detector.detect(withChannels(image, 3))));
  CHECK(showsThePerson(detector.detect(withChannels(image, 4))));
  CHECK(showsThePerson(detector.detect(cv::Mat_<uchar>(image))) && showsThePerson(detector.detect(image * 1)));
  CHECK(showsThePerson(detector.detect({image, cv::Rect({}, image.size())})));
  CHECK(showsThePerson(detector.detect(context.wrap(upload(image)))));
  const cv::Size size = image.size();
  CHECK(showsThePerson(detector.detect({.id = upload(image), .size = size, .format = Format::R8})));
  cv::Mat flipped;
  cv::flip(image, flipped, 0);
  CHECK(showsThePerson(detector.detect({upload(flipped), size, Format::R8, 0, true})));
  CHECK(showsThePerson(detector.detect({upload(withChannels(image, 4)), size})));
  const auto [first, second] = twoInFlight(detector, image);
  CHECK(first == found && showsThePerson(second));
  CHECK_THROWS(Argument, detector.collect());
  CHECK_THROWS(Argument, detector.detect(cv::Mat()));
  CHECK_THROWS(Argument, detector.texture("no such texture"));
  detector.setThreshold(100);
  CHECK(detector.detect(image).empty());

  Detector all = {context, HogModel::paper(), {.threshold = -100, .suppress = false, .maxDetections = 7}};
  const std::vector<Detection> windows = all.detect(image);
  CHECK(windows.size() == 7 && std::ranges::is_sorted(windows, std::greater(), &Detection::score));
  CHECK_THROWS(Argument, Detector(context, HogModel::people(), {.scaleStep = 0.5}));
}
