#include "apps/bench/tracker.hpp"

#include <fstream>

#include "apps/bench/memory_gauge.hpp"
#include "apps/bench/timing.hpp"
#include "apps/bench/tracker_peers.hpp"
#include "engine/cuda_status.hpp"
#include "passes/tracker/booster.hpp"
#include "passes/tracker/grey_frame.hpp"
#include "passes/tracker/integral.hpp"
#include "passes/tracker/pose.hpp"

namespace fragsight::bench {
namespace {

double residentMegabytes() {
  constexpr double kPage = 4096;
  double mapped = 0;
  double resident = 0;
  std::ifstream("/proc/self/statm") >> mapped >> resident;
  return resident * kPage / 1e6;
}

void runFrames(const BenchSettings& settings, const std::string& label, TrackerOptions options, const Sway& sway,
               const TrackerCases& cases) {
  const Context context = Context::headless(settings.device);
  const MemoryGauge memory(context);
  std::vector<double> misses;
  std::size_t index = 0;
  const auto start = [&] {
    Tracker tracker(context, options);
    for (int i = 0; i < cases.objects; ++i) tracker.add(sway.frame(0), sway.box() + cv::Point2f(3, 2) * i);
    index = 0;
    return tracker;
  };
  Tracker tracker = start();
  const auto step = [&] {
    const Track track = tracker.track(sway.frame(++index)).front();
    misses.push_back(sway.missOf(centreOf(track.quad), index));
  };
  const double whole = median(timeCalls(settings.seconds, step));
  constexpr std::array kSubjects{"both methods", "", "correlation"};
  settings.report.add({.subject = kSubjects.at(static_cast<std::size_t>(options.method)),
                       .path = label,
                       .value = whole,
                       .megabytes = memory.megabytes(),
                       .note = fmt::format("{:.2f} px off", median(misses))});
  for (int frame = 1; frame <= cases.endurance; ++frame) {
    misses.clear();
    step();
    if (frame % std::max(cases.endurance / 4, 1) != 0) continue;
    fmt::print("    {} frames on: {:.2f} px off, {:.0f} MB, {:.1f} MB resident\n", frame, misses[0], memory.megabytes(),
               residentMegabytes());
  }
  options.timePasses = true;
  tracker = start();
  fmt::print("    {}\n", timeStages(tracker, settings.seconds / 2, step));
}

/// From samples in host memory until every classifier is updated.
void runUpdate(const BenchSettings& settings, const char* label, Cuda cuda, const cv::Mat& image) {
  const TrackerOptions paper;
  const Context context = Context::headless(settings.device);
  const engine::Device::Scope scope(deviceOf(context));
  engine::Workspace workspace(context, {});
  GreyFrame frame(workspace);
  frame.load(image);
  IntegralImage integral(workspace);
  const auto booster = makeBooster(deviceOf(context), {paper.classifiers, paper.selectors, paper.features}, 1,
                                   engine::resolveCuda(deviceOf(context), cuda), false);
  const auto bank = booster->makeBank();

  cv::RNG random(1);
  TrainingBatch batch;
  for (int i = 0; i < paper.samples; ++i) {
    const cv::Point place(random.uniform(0, image.cols), random.uniform(0, image.rows));
    batch.samples.push_back(sampleOf({place, random.uniform(4.F, 16.F), random.uniform(0.F, 360.F)}));
  }
  for (int i = 0; i < paper.classifiers; ++i) {
    const SampleSet own = SampleSet{1} << (i % paper.samples);
    batch.examples.push_back({i, 1, own, ((SampleSet{1} << paper.samples) - 1) ^ own});
  }
  booster->open(integral.run(frame.texture()), {});
  const double time = median(timeCalls(settings.seconds, [&] {
    bank->learn(batch);
    booster->finish();
    for (TrainingExample& example : batch.examples) example.gain = 0.05F;
  }));
  booster->close();
  settings.report.add({"", label, time});
}

}  // namespace

void benchmarkTracker(const BenchSettings& settings, const cv::Mat& picture, const TrackerCases& cases) {
  const std::string cudaProblem = startCuda(settings.device);
  for (std::size_t i = 0; i + 1 < cases.sizes.size(); i += 2) {
    const Sway sway(picture, {cases.sizes[i], cases.sizes[i + 1]});
    settings.report.begin(
        fmt::format("Tracker, {}x{}, objects: {}", cases.sizes[i], cases.sizes[i + 1], cases.objects));
    if (cudaProblem.empty()) {
      runFrames(settings, "CUDA", {.cuda = Cuda::On, .method = TrackMethod::Keypoints}, sway, cases);
    } else {
      fmt::print("  CUDA is skipped: {}\n", cudaProblem);
      runFrames(settings, "auto", {.method = TrackMethod::Keypoints}, sway, cases);
    }
    TrackerCases fallbackCases = cases;
    fallbackCases.endurance = 0;
    for (const std::string& executor : settings.executors) {
      runFrames(settings, executor,
                {.executor = executorNamed(executor), .cuda = Cuda::Off, .method = TrackMethod::Keypoints}, sway,
                fallbackCases);
    }
    runFrames(settings, "auto", {.method = TrackMethod::Correlation}, sway, cases);
    runFrames(settings, "auto", {}, sway, fallbackCases);
    if (settings.peers) runTrackerPeers(settings, sway);
  }
  settings.report.begin("Tracker, update of 60 x 20 x 250 on 40 samples");
  if (cudaProblem.empty()) runUpdate(settings, "CUDA", Cuda::On, picture);
  runUpdate(settings, "threads", Cuda::Off, picture);
}

}  // namespace fragsight::bench
