#include "apps/bench/batch.hpp"

#include <fmt/core.h>

#include <atomic>
#include <chrono>
#include <opencv2/core/utility.hpp>
#include <thread>

#include "apps/batch/runner.hpp"
#include "apps/batch/vision.hpp"
#include "apps/media/sources.hpp"
#include "engine/fail.hpp"

namespace fragsight::bench {
namespace {

template <typename Work>
double secondsOf(Work work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

void decodeAll(const batch::Settings& run) {
  std::atomic<std::size_t> next = 0;
  std::vector<std::jthread> threads(run.threads);
  for (std::jthread& thread : threads) {
    thread = std::jthread([&] {
      for (std::size_t i = next++; i < run.inputs.size(); i = next++)
        media::decodeImage(run.inputs[i], [](cv::Size) {});
    });
  }
}

void timeRun(Report& report, const std::string& name, const batch::Settings& run, const batch::Pipeline& pipeline) {
  batch::Settings warmUp = run;
  // Enough for most sizes to have come up, since a new one may compile shaders.
  warmUp.inputs.resize(std::min<std::size_t>(run.inputs.size(), 300));
  if (!batch::run(warmUp, pipeline)) fail(ErrorKind::File, "the benchmark needs images that can all be read");

  double submitting = 0;
  double collecting = 0;
  batch::Pipeline timed = pipeline;
  timed.submit = [&](const cv::Mat& image) { submitting += secondsOf([&] { pipeline.submit(image); }); };
  timed.collect = [&] {
    batch::Findings findings;
    collecting += secondsOf([&] { findings = pipeline.collect(); });
    return findings;
  };
  const double decoding = secondsOf([&] { decodeAll(run); });
  const double whole = secondsOf([&] { batch::run(run, timed); });
  const auto images = static_cast<double>(run.inputs.size());
  report.add({.subject = name,
              .path = "auto",
              .value = images / whole,
              .unit = "images/s",
              .note = fmt::format("{:.0f}% of decoding alone ({:.0f}); submit {:.3f} ms, collect {:.3f}",
                                  100 * decoding / whole, images / decoding, 1000 * submitting / images,
                                  1000 * collecting / images)});
}

}  // namespace

void benchmarkBatch(const Settings& settings, const BatchCases& cases) {
  batch::Settings run;
  run.threads = cv::getNumberOfCPUs();
  run.output = "/dev/null";
  const std::vector<media::Source> sources = media::findSources(cases.folder);
  for (int repeat = 0; repeat < cases.repeats; ++repeat) {
    for (const media::Source& source : sources) run.inputs.push_back(source.path);
  }
  settings.report.begin(fmt::format("{} images on {} threads; this build reads {}", run.inputs.size(), run.threads,
                                    media::codecSummary()));
  const Context context = Context::headless(settings.device);
  for (const std::string& name : cases.commands) {
    if (name == "faces") {
      FaceDetector detector(context, FaceModel::standard());
      timeRun(settings.report, name, run, batch::pipelineOf(detector));
    } else if (name == "limbs") {
      LimbFinder finder(context);
      timeRun(settings.report, name, run, batch::pipelineOf(finder));
    } else if (name == "scenes") {
      const SceneModel model = SceneModel::standard();
      SceneClassifier classifier(context, model);
      timeRun(settings.report, name, run, batch::pipelineOf(classifier, model));
    } else {
      const HogModel model = name == "people" ? HogModel::people() : HogModel::paper();
      Detector detector(context, model);
      timeRun(settings.report, name, run, batch::pipelineOf(detector, model));
    }
  }
}

}  // namespace fragsight::bench
