#include <limits>
#include <memory>

#include "apps/cli/commands.hpp"
#include "apps/cli/runner.hpp"
#include "engine/fail.hpp"

namespace fragsight::cli {
namespace {

struct DetectFlags {
  EngineFlags engine;
  DetectorOptions detector;
  std::vector<std::string> inputs;
  std::string model = "default";
  std::string output;
  std::optional<std::string> drawFolder;
  int frames = std::numeric_limits<int>::max();
};

HogModel modelNamed(const std::string& name) {
  if (name == "default") return HogModel::people();
  return name == "paper" ? HogModel::paper() : HogModel::load(name);
}

ExitStatus detect(DetectFlags flags) {
  requireRange("--frames", flags.frames, 1, std::numeric_limits<int>::max());
  flags.detector.executor = flags.engine.executor;
  const HogModel model = modelNamed(flags.model);
  Detector detector(Context::headless(flags.engine.device), model, flags.detector);

  std::vector<media::Source> sources;
  FileSet inputs;
  inputs.add(flags.model);
  for (const std::string& input : flags.inputs) {
    for (media::Source& source : media::findSources(input, flags.drawFolder.value_or(""))) {
      inputs.add(source.path);
      sources.push_back(std::move(source));
    }
  }
  std::optional<DrawingWriter> drawings;
  if (flags.drawFolder) drawings.emplace(*flags.drawFolder, sources, inputs);
  ResultWriter results(flags.output, inputs);

  try {
    const bool allRead = Runner(detector, results, drawings ? &*drawings : nullptr, flags.frames).run(sources);
    return allRead ? ExitStatus::Success : ExitStatus::InputFailed;
  } catch (const Error& error) {
    fmt::print(stderr, "fragsight: the run broke off: {}\n", error.what());
    return ExitStatus::InputFailed;
  }
}

CLI::Option* addCommand(CLI::App& command, const char* modelHelp, ExitStatus& status) {
  const auto flags = std::make_shared<DetectFlags>();
  DetectorOptions& detector = flags->detector;
  command.add_option("input", flags->inputs, "Images, folders, videos or camera:N")->required();
  CLI::Option* model = command.add_option("--model", flags->model, modelHelp);
  command.add_option("--threshold", detector.threshold, "The lowest score to report; by default the model's");
  command.add_option("--min-size", detector.minSize, "The smallest object's height in pixels; by default the model's");
  command.add_option("--max-size", detector.maxSize, "The largest object's height in pixels");
  command.add_option("--scale-step", detector.scaleStep, "The ratio between pyramid levels; by default the model's");
  command.add_option("--overlap", detector.overlap, "The most that two boxes may share, as a part of the smaller")
      ->capture_default_str();
  command.add_option("--max", detector.maxDetections, "Report only this many of the best in each frame");
  command.add_option("--frames", flags->frames, "Stop each video or camera after this many frames");
  command.add_option("-o,--output", flags->output, "Write the JSON Lines to this file, not to standard output");
  command.add_option("--draw", flags->drawFolder, "Write annotated images and videos into this folder");
  addEngineFlags(command, flags->engine);
  command.callback([flags, &status] { status = detect(*flags); });
  return model;
}

}  // namespace

void addDetectCommands(CLI::App& app, ExitStatus& status) {
  addCommand(*app.add_subcommand("people", "Find pedestrians"), "default, paper, or a model file", status);
  addCommand(*app.add_subcommand("detect", "Find objects with a HOG model"),
             "A file from `fragsight train detector` or from cv::HOGDescriptor::save", status)
      ->required();
}

}  // namespace fragsight::cli
