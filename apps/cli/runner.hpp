#pragma once

#include <functional>
#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "apps/cli/commands.hpp"
#include "apps/cli/outputs.hpp"

namespace fragsight::cli {

/// What every command that works through images and video takes.
struct RunFlags {
  std::vector<std::string> inputs;
  std::string output;
  std::optional<std::string> drawFolder;
  int frames = std::numeric_limits<int>::max();
  EngineFlags engine;
};

void addRunFlags(CLI::App& command, RunFlags& flags);

struct Pipeline {
  /// Must take a second frame before the first is collected.
  std::function<void(const cv::Mat& image)> submit;
  /// Waits for the oldest frame, adds its findings to `record`, and draws them on the BGR `picture` unless it is empty.
  /// For several lines, it replaces the record by an array of them.
  std::function<void(Json& record, cv::Mat& picture)> collect;
  /// If set, all inputs are one sequence. This sees its first frame before any output is touched, and may refuse it.
  std::function<void(const cv::Mat& image)> start{};
  /// How many frames it likes to have before the first is collected. A camera or `--draw` gives it fewer.
  std::size_t batch = 2;
};

/// Takes the inputs through the pipeline to the outputs, in order, reading the next frame while the GPU works.
/// Throws if the run cannot start. `model`, if it names a file, is never overwritten.
ExitStatus runPipeline(const RunFlags& flags, const Pipeline& pipeline, const std::string& model = {});

}  // namespace fragsight::cli
