#pragma once

#include <thread>

#include "apps/bench/timing.hpp"
#include "passes/catalog.hpp"

// What the benchmarks of folders and of video share.
namespace fragsight::bench {

template <typename Work>
double measureSeconds(Work work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

/// The seconds until `work` has returned on each of so many threads.
template <typename Work>
double measureOnThreads(int count, Work work) {
  return measureSeconds([&] {
    std::vector<std::future<void>> threads(count);
    for (std::future<void>& thread : threads) thread = std::async(std::launch::async, work);
    for (std::future<void>& thread : threads) thread.get();
  });
}

/// A pipeline of the catalogue with its shipped model, or "people-paper"; or the command's variant with a network.
inline std::unique_ptr<Pipeline> pipelineNamed(const std::string& name, const Context& context,
                                               const std::string& network = {}) {
  const bool paper = name == "people-paper";
  const Spec& command = specNamed(paper ? "people" : name);
  const Spec& spec = network.empty() ? command : *variantOf(command);
  Settings options = spec.defaults;
  const std::string shipped = paper ? "paper" : "default";
  if (spec.model) spec.model->load(options, network.empty() ? shipped : network);
  return makePipeline(spec, context, options);
}

/// The frames a second of a pipeline that is kept full of frames which are at hand.
inline double rateInFlight(Pipeline& pipeline, std::span<const Frame> frames, double seconds) {
  const auto times = timeCalls(seconds, [&] {
    for (const Frame& frame : frames) {
      pipeline.submit(frame);
      if (pipeline.inFlight() == pipeline.depth()) pipeline.collect();
    }
  });
  while (pipeline.inFlight() > 0) pipeline.collect();
  return 1000 * static_cast<double>(frames.size()) / median(times);
}

}  // namespace fragsight::bench
