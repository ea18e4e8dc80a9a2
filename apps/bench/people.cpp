#include "apps/bench/people.hpp"

#include <fmt/format.h>

#include <opencv2/imgproc.hpp>

#include "apps/bench/memory_gauge.hpp"
#include "apps/bench/opencv_hog.hpp"
#include "apps/bench/peer_script.hpp"
#include "apps/bench/timing.hpp"
#include "passes/hog/scan_plan.hpp"

namespace fragsight::bench {
namespace {

struct Workload {
  HogModel model;
  DetectorOptions options;
  cv::Mat frame;
};

/// OpenCV's model and the paper's scan what `detectMultiScale` does; the default model runs as it ships.
Workload makeCase(const std::string& name, const cv::Mat& colour, const cv::Mat& grey) {
  const DetectorOptions unpadded{.scaleStep = 1.05, .padding = cv::Size()};
  if (name == "opencv") return {HogModel::fromOpenCv(cv::HOGDescriptor::getDefaultPeopleDetector()), unpadded, grey};
  if (name == "paper") return {HogModel::paper(), unpadded, grey};
  return {HogModel::people(), {}, name == "default" ? grey : colour};
}

void runCase(const BenchSettings& settings, const std::string& model, const std::string& executor, Workload work) {
  work.options.executor = executorNamed(executor);
  const Context context = Context::headless(settings.device);
  const MemoryGauge memory(context);
  Detector detector(context, work.model, work.options);
  std::size_t found = 0;
  const auto detect = [&] { found = detector.detect(work.frame).size(); };
  const double whole = median(timeCalls(settings.seconds, detect));
  const double inFlight = timeInFlight(detector, work.frame, work.options.framesInFlight, settings.seconds);
  const ScanPlan plan(work.frame.size(), work.model.geometry, ScanRange(work.model, work.options));
  settings.report.add({.subject = model,
                       .path = executor,
                       .value = whole,
                       .megabytes = memory.megabytes(),
                       .note = fmt::format("{} windows, {} found", plan.windowCount(), found)});
  settings.report.add({model + " in flight", executor, inFlight});
  work.options.timePasses = true;
  detector = Detector(context, work.model, work.options);
  fmt::print("    {}\n", timeStages(detector, settings.seconds / 2, detect));
}

void runPeer(const BenchSettings& settings, const cv::Mat& grey) {
  cv::HOGDescriptor hog;
  hog.setSVMDetector(cv::HOGDescriptor::getDefaultPeopleDetector());
  std::vector<cv::Rect> boxes;
  const auto detect = [&] { hog.detectMultiScale(grey, boxes, 0, {8, 8}, {0, 0}, 1.05); };
  settings.report.addPeer("cv::HOGDescriptor", median(timeCalls(settings.seconds, detect)), openCvAndThreads());
}

void runFromPython(const BenchSettings& settings, const std::string& work, const cv::Mat& frame) {
  const nlohmann::json device = settings.device ? nlohmann::json(*settings.device) : nlohmann::json();
  for (const std::string& executor : settings.executors) {
    const ScriptCase one{{{"work", work}, {"device", device}, {"executor", executor}}, frame};
    runPeerScript(settings, "fragsight", "people_python.py", {&one, 1});
  }
}

}  // namespace

void benchmarkPeople(const BenchSettings& settings, const cv::Mat& picture, const PeopleCases& cases) {
  for (std::size_t i = 0; i + 1 < cases.sizes.size(); i += 2) {
    cv::Mat frame;
    cv::Mat grey;
    cv::resize(picture, frame, {cases.sizes[i], cases.sizes[i + 1]}, 0, 0, cv::INTER_AREA);
    cv::cvtColor(frame, grey, cv::COLOR_BGR2GRAY);
    const std::string work = fmt::format("People, {}x{}", frame.cols, frame.rows);
    settings.report.begin(work);
    for (const std::string& model : cases.models) {
      for (const std::string& executor : settings.executors)
        runCase(settings, model, executor, makeCase(model, frame, grey));
    }
    if (settings.peers) runPeer(settings, grey);
    if (cases.fromPython) runFromPython(settings, work, frame);
  }
}

}  // namespace fragsight::bench
