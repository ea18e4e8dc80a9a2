#include "apps/bench/people.hpp"

#include <fmt/core.h>

#include <opencv2/imgproc.hpp>
#include <opencv2/objdetect.hpp>

#include "apps/bench/memory_gauge.hpp"
#include "apps/bench/timing.hpp"
#include "passes/hog/scan_plan.hpp"

namespace fragsight::bench {
namespace {

struct Case {
  HogModel model;
  DetectorOptions options;
  cv::Mat frame;
};

/// OpenCV's model and the paper's scan what `detectMultiScale` does; the default model runs as it ships.
Case makeCase(const std::string& name, const cv::Mat& colour, const cv::Mat& grey) {
  const DetectorOptions unpadded{.scaleStep = 1.05, .padding = cv::Size()};
  if (name == "opencv") return {HogModel::fromOpenCv(cv::HOGDescriptor::getDefaultPeopleDetector()), unpadded, grey};
  if (name == "paper") return {HogModel::paper(), unpadded, grey};
  return {HogModel::people(), {}, name == "default" ? grey : colour};
}

void runCase(const Settings& settings, const std::string& label, Case work) {
  const Context context = Context::headless(settings.device);
  const MemoryGauge memory(context);
  Detector detector(context, work.model, work.options);
  std::size_t found = 0;
  const auto detect = [&] { found = detector.detect(work.frame).size(); };
  const double whole = median(timeCalls(settings.seconds, detect));
  const double inFlight = timeInFlight(detector, work.frame, work.options.framesInFlight, settings.seconds);
  const ScanPlan plan(work.frame.size(), work.model.geometry, ScanRange(work.model, work.options));
  fmt::print("  {:<25}{:>9.3f} ms{:>9.3f} in flight{:>8} windows{:>4} found  {}\n", label, whole, inFlight,
             plan.windowCount(), found, memory.text());
  work.options.timePasses = true;
  detector = Detector(context, work.model, work.options);
  fmt::print("    {}\n", timeStages(detector, settings.seconds / 2, detect));
}

void runPeer(const cv::Mat& grey, double seconds) {
  cv::HOGDescriptor hog;
  hog.setSVMDetector(cv::HOGDescriptor::getDefaultPeopleDetector());
  std::vector<cv::Rect> boxes;
  const double time = median(timeCalls(seconds, [&] { hog.detectMultiScale(grey, boxes, 0, {8, 8}, {0, 0}, 1.05); }));
  fmt::print("  {:<25}{:>9.3f} ms  OpenCV {} on {} CPU threads\n", "cv::HOGDescriptor", time, CV_VERSION,
             cv::getNumThreads());
}

}  // namespace

void benchmarkPeople(const Settings& settings, const cv::Mat& picture, const PeopleCases& cases) {
  for (std::size_t i = 0; i + 1 < cases.sizes.size(); i += 2) {
    cv::Mat frame;
    cv::Mat grey;
    cv::resize(picture, frame, {cases.sizes[i], cases.sizes[i + 1]}, 0, 0, cv::INTER_AREA);
    cv::cvtColor(frame, grey, cv::COLOR_BGR2GRAY);
    fmt::print("\nPeople, {}x{}\n", frame.cols, frame.rows);
    for (const std::string& model : cases.models) {
      Case work = makeCase(model, frame, grey);
      for (const std::string& executor : settings.executors) {
        work.options.executor = executorNamed(executor);
        runCase(settings, fmt::format("{}, {}", model, executor), work);
      }
    }
    if (settings.peers) runPeer(grey, settings.seconds);
  }
}

}  // namespace fragsight::bench
