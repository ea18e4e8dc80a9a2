#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <map>
#include <opencv2/core/utility.hpp>
#include <string>
#include <vector>

namespace fragsight::bench {

inline std::string openCvAndThreads() {
  return fmt::format("OpenCV {} on {} CPU threads", CV_VERSION, cv::getNumThreads());
}

inline double median(std::vector<double> values) {
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::ranges::nth_element(values, middle);
  return *middle;
}

/// The wall time of each call in milliseconds: for `seconds` and at least five calls, after as long unmeasured.
template <typename Work>
std::vector<double> timeCalls(double seconds, Work work) {
  using Clock = std::chrono::steady_clock;
  const auto since = [](Clock::time_point start) {
    return std::chrono::duration<double>(Clock::now() - start).count();
  };
  work();  // Compiles and allocates.
  for (const auto start = Clock::now(); since(start) < seconds;) work();
  std::vector<double> times;
  for (const auto start = Clock::now(); since(start) < seconds || times.size() < 5;) {
    const auto before = Clock::now();
    work();
    times.push_back(1000 * since(before));
  }
  return times;
}

/// The median time for each frame while the pipeline is kept full.
template <typename Pipeline, typename Input>
double timeInFlight(Pipeline& pipeline, const Input& frame, int depth, double seconds) {
  // Whole runs of frames, since single ones finish in bursts.
  constexpr int kRun = 6;
  while (pipeline.inFlight() + 1 < depth) pipeline.submit(frame);
  const auto times = timeCalls(seconds, [&] {
    for (int i = 0; i < kRun; ++i) {
      pipeline.submit(frame);
      pipeline.collect();
    }
  });
  while (pipeline.inFlight() > 0) pipeline.collect();
  return median(times) / kRun;
}

/// Each stage's median time on the device, for a pipeline that was made with `timePasses`.
template <typename Pipeline, typename Work>
std::string timeStages(const Pipeline& pipeline, double seconds, Work work) {
  std::map<std::string, std::vector<double>> times;
  timeCalls(seconds, [&] {
    work();
    for (const auto& [name, milliseconds] : pipeline.passTimes()) times[name].push_back(milliseconds);
  });
  std::string text;
  for (const auto& pass : pipeline.passTimes()) text += fmt::format("  {} {:.3f}", pass.name, median(times[pass.name]));
  return text;
}

}  // namespace fragsight::bench
