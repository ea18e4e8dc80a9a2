#include <memory>

#include "apps/batch/vision.hpp"
#include "apps/cli/pipeline_flags.hpp"
#include "apps/cli/runner.hpp"

namespace fragsight::cli {
namespace {

struct SceneFlags {
  RunFlags run;
  Cuda cuda = Cuda::Auto;
  std::string model = "default";
};

ExitStatus labelScenes(const SceneFlags& flags) {
  const SceneModel model = sceneModelNamed(flags.model);
  const Context context = contextFor(flags.run, flags.cuda);
  SceneClassifier classifier(context, model, {flags.run.engine.executor, flags.cuda});
  return runPipeline(flags.run, batch::pipelineOf(classifier, model), flags.model);
}

}  // namespace

SceneModel sceneModelNamed(const std::string& name) {
  return name == "default" ? SceneModel::standard() : SceneModel::load(name);
}

void addSceneFlags(CLI::App& command, std::string& model) {
  command.add_option("--model", model, "default (eight outdoor categories), or a file from `train scenes`");
}

void addScenesCommand(CLI::App& app, ExitStatus& status) {
  const auto flags = std::make_shared<SceneFlags>();
  CLI::App& command = *app.add_subcommand("scenes", "Say what kind of place each picture shows");
  addSceneFlags(command, flags->model);
  addCudaFlag(command, flags->cuda);
  addRunFlags(command, flags->run);
  command.callback([flags, &status] { status = labelScenes(*flags); });
}

}  // namespace fragsight::cli
