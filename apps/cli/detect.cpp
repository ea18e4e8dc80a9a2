#include <memory>

#include "apps/batch/vision.hpp"
#include "apps/cli/pipeline_flags.hpp"
#include "apps/cli/runner.hpp"

namespace fragsight::cli {
namespace {

struct DetectFlags {
  RunFlags run;
  DetectorOptions detector;
  std::string model = "default";
};

ExitStatus detect(DetectFlags flags) {
  flags.detector.executor = flags.run.engine.executor;
  const HogModel model = hogModelNamed(flags.model);
  Detector detector(contextFor(flags.run), model, flags.detector);
  batch::Pipeline pipeline = batch::pipelineOf(detector, model);
  if (flags.run.command->get_name() == "people") pipeline.objects = "person";
  return runPipeline(flags.run, pipeline, flags.model);
}

CLI::Option* addCommand(CLI::App& command, const char* modelHelp, ExitStatus& status) {
  const auto flags = std::make_shared<DetectFlags>();
  CLI::Option* model = command.add_option("--model", flags->model, modelHelp);
  addDetectorFlags(command, flags->detector);
  addRunFlags(command, flags->run);
  command.callback([flags, &status] { status = detect(*flags); });
  return model;
}

}  // namespace

HogModel hogModelNamed(const std::string& name) {
  if (name == "default") return HogModel::people();
  return name == "paper" ? HogModel::paper() : HogModel::load(name);
}

void addDetectorFlags(CLI::App& command, DetectorOptions& detector) {
  command.add_option("--threshold", detector.threshold, "The lowest score to report; by default the model's");
  command.add_option("--min-size", detector.minSize, "The smallest object's height in pixels; by default the model's");
  command.add_option("--max-size", detector.maxSize, "The largest object's height in pixels");
  command.add_option("--scale-step", detector.scaleStep, "The ratio between pyramid levels; by default the model's");
  command.add_option("--overlap", detector.overlap, "The most that two boxes may share, as a part of the smaller")
      ->capture_default_str();
  command.add_option("--max", detector.maxDetections, "Report only this many of the best in each frame");
}

void addDetectCommands(CLI::App& app, ExitStatus& status) {
  addCommand(*app.add_subcommand("people", "Find pedestrians"), "default, paper, or a model file", status);
  addCommand(*app.add_subcommand("detect", "Find objects with a HOG model"),
             "A file from `fragsight train detector` or from cv::HOGDescriptor::save", status)
      ->required();
}

}  // namespace fragsight::cli
