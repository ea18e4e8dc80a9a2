#include "apps/bench/batch.hpp"

#include <fmt/format.h>

#include <atomic>
#include <opencv2/core/utility.hpp>

#include "apps/bench/whole_runs.hpp"
#include "engine/fail.hpp"
#include "toolkit/batch/runner.hpp"
#include "toolkit/media/sources.hpp"

namespace fragsight::bench {
namespace {

double measureDecoding(const batch::Settings& run) {
  std::atomic<std::size_t> next = 0;
  return measureOnThreads(run.threads, [&] {
    for (std::size_t i = next++; i < run.inputs.size(); i = next++) media::readImage(run.inputs[i], [](cv::Size) {});
  });
}

/// Over the first of the images, as many as fit in a gigabyte.
double gpuRate(const batch::Settings& run, Pipeline& pipeline) {
  std::vector<Frame> frames;
  double bytes = 0;
  for (std::size_t i = 0; i < std::min<std::size_t>(run.inputs.size(), 256) && bytes < 1e9; ++i) {
    frames.push_back(pipeline.prepare(exclusiveFrame(media::readImage(run.inputs[i]))));
    bytes += 3.0 * frames.back().size().area();
  }
  return rateInFlight(pipeline, frames, 0);
}

void timeRun(Report& report, const std::string& name, const batch::Settings& run, Pipeline& pipeline) {
  batch::Settings warmUp = run;
  // Enough for most sizes to have come up, since a new one may compile shaders.
  warmUp.inputs.resize(std::min<std::size_t>(run.inputs.size(), 300));
  if (!batch::run(warmUp, pipeline)) fail(ErrorKind::File, "the benchmark needs images that can all be read");

  const auto images = static_cast<double>(run.inputs.size());
  const double decoding = images / measureDecoding(run);
  const double gpu = gpuRate(run, pipeline);
  const double whole = images / measureSeconds([&] { batch::run(run, pipeline); });
  report.add({.subject = name,
              .path = "auto",
              .value = whole,
              .unit = "images/s",
              .note = fmt::format("{:.0f}% of the slower of decoding alone ({:.0f}) and the GPU's part ({:.0f})",
                                  100 * whole / std::min(decoding, gpu), decoding, gpu)});
}

}  // namespace

void benchmarkBatch(const BenchSettings& settings, const BatchCases& cases) {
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
  for (const std::string& name : cases.commands) timeRun(settings.report, name, run, *pipelineNamed(name, context));
}

}  // namespace fragsight::bench
