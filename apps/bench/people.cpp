#include "apps/bench/people.hpp"

#include <fmt/core.h>

#include <map>
#include <opencv2/imgproc.hpp>
#include <opencv2/objdetect.hpp>

#include "apps/bench/timing.hpp"
#include "engine/device.hpp"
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

double timeInFlight(Detector& detector, const Case& work, double seconds) {
  // Whole runs of frames, since single ones finish in bursts.
  constexpr int kRun = 6;
  while (detector.inFlight() + 1 < work.options.framesInFlight) detector.submit(work.frame);
  const auto times = timeCalls(seconds, [&] {
    for (int i = 0; i < kRun; ++i) {
      detector.submit(work.frame);
      detector.collect();
    }
  });
  while (detector.inFlight() > 0) detector.collect();
  return median(times) / kRun;
}

std::string timeStages(const Context& context, Case work, double seconds) {
  work.options.timePasses = true;
  Detector detector(context, work.model, work.options);
  std::map<std::string, std::vector<double>> times;
  timeCalls(seconds, [&] {
    detector.detect(work.frame);
    for (const auto& [name, milliseconds] : detector.passTimes()) times[name].push_back(milliseconds);
  });
  std::string text;
  for (const PassTime& pass : detector.passTimes())
    text += fmt::format("  {} {:.3f}", pass.name, median(times[pass.name]));
  return text;
}

std::optional<std::size_t> freeBytes(const Context& context) {
  const engine::Device::Scope scope(context.device());
  return context.device().freeBytes();
}

void runCase(std::optional<int> device, const std::string& label, const Case& work, double seconds) {
  const Context context = Context::headless(device);  // Its own, so that the driver's memory counts too.
  const auto freeBefore = freeBytes(context);
  Detector detector(context, work.model, work.options);
  std::size_t found = 0;
  const double whole = median(timeCalls(seconds, [&] { found = detector.detect(work.frame).size(); }));
  const double inFlight = timeInFlight(detector, work, seconds);
  const auto megabytes = [](std::size_t bytes) { return static_cast<double>(bytes) / 1e6; };
  std::string memory = fmt::format("{:.0f} MB", megabytes(context.allocatedBytes()));
  if (const auto freeAfter = freeBytes(context); freeBefore && freeAfter) {
    memory += fmt::format(" ({:.0f} by the driver)", megabytes(*freeBefore) - megabytes(*freeAfter));
  }
  const ScanPlan plan(work.frame.size(), work.model.geometry, ScanRange(work.model, work.options));
  fmt::print("  {:<25}{:>9.3f} ms{:>9.3f} in flight{:>8} windows{:>4} found  {}\n    {}\n", label, whole, inFlight,
             plan.windowCount(), found, memory, timeStages(context, work, seconds / 2));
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

void benchmarkPeople(std::optional<int> device, const cv::Mat& frame, const PeopleCases& cases) {
  cv::Mat grey;
  cv::cvtColor(frame, grey, cv::COLOR_BGR2GRAY);
  fmt::print("\nPeople, {}x{}\n", frame.cols, frame.rows);
  for (const std::string& model : cases.models) {
    Case work = makeCase(model, frame, grey);
    for (const std::string& executor : cases.executors) {
      work.options.executor = executor == "compute" ? Executor::Compute : Executor::Fragment;
      runCase(device, fmt::format("{}, {}", model, executor), work, cases.seconds);
    }
  }
  if (cases.peer) runPeer(grey, cases.seconds);
}

}  // namespace fragsight::bench
