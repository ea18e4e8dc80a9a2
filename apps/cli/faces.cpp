#include <memory>

#include "apps/batch/vision.hpp"
#include "apps/cli/pipeline_flags.hpp"
#include "apps/cli/runner.hpp"

namespace fragsight::cli {
namespace {

struct FaceFlags {
  RunFlags run;
  FaceOptions detector;
  std::string model = "default";
};

ExitStatus findFaces(FaceFlags flags) {
  flags.detector.executor = flags.run.engine.executor;
  const FaceModel model = faceModelNamed(flags.model);
  const Context context = contextFor(flags.run, flags.detector.cuda);
  FaceDetector detector(context, model, flags.detector);
  return runPipeline(flags.run, batch::pipelineOf(detector), flags.model);
}

}  // namespace

FaceModel faceModelNamed(const std::string& name) {
  if (name == "default") return FaceModel::standard();
  return name == "paper" ? FaceModel::paper() : FaceModel::load(name);
}

void addFaceFlags(CLI::App& command, std::string& model, FaceOptions& detector) {
  command.add_option("--model", model, "default, paper (both for non-commercial research only), or a model file");
  command.add_option("--threshold", detector.threshold,
                     "The lowest score to report, from 0 to 1; by default the model's");
  command.add_option("--min-size", detector.minSize, "The smallest face's side in pixels; by default the model's");
  command.add_option("--max-size", detector.maxSize, "The largest face's side in pixels");
  command.add_option("--scale-step", detector.scaleStep, "The ratio between pyramid levels; by default the model's");
  command.add_option("--window-stride", detector.stride, "Pixels between windows: 4 for speed, 2 or 1 for precision");
  command.add_option("--max", detector.maxFaces, "Report only this many of the best in each frame");
}

void addFacesCommand(CLI::App& app, ExitStatus& status) {
  const auto flags = std::make_shared<FaceFlags>();
  CLI::App& command = *app.add_subcommand("faces", "Find faces and their pose");
  addFaceFlags(command, flags->model, flags->detector);
  addCudaFlag(command, flags->detector.cuda);
  addRunFlags(command, flags->run);
  command.callback([flags, &status] { status = findFaces(*flags); });
}

}  // namespace fragsight::cli
