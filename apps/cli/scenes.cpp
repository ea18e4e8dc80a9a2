#include <deque>
#include <memory>
#include <nlohmann/json.hpp>

#include "apps/cli/runner.hpp"
#include "apps/media/drawing.hpp"
#include "engine/cuda_status.hpp"

namespace fragsight::cli {
namespace {

struct SceneFlags {
  RunFlags run;
  Cuda cuda = Cuda::Auto;
  std::string model = "default";
};

ExitStatus labelScenes(const SceneFlags& flags) {
  const SceneModel model = flags.model == "default" ? SceneModel::standard() : SceneModel::load(flags.model);
  const Context context = Context::headless(flags.run.engine.device);
  engine::shrinkCudaStacks(context, flags.cuda);
  SceneClassifier classifier(context, model, {flags.run.engine.executor, flags.cuda});
  std::deque<Scene> scenes;
  const auto collect = [&](Json& record, cv::Mat& picture) {
    const Scene& scene = scenes.front();
    record["label"] = scene.label;
    for (std::size_t i = 0; i < scene.scores.size(); ++i)
      record["scores"][model.categories()[i]] = tenThousandths(scene.scores[i]);
    if (!picture.empty()) media::drawScene(picture, scene, model.categories());
    scenes.pop_front();
  };
  return runPipeline(flags.run, {[&](const cv::Mat& image) { scenes.push_back(classifier.classify(image)); }, collect},
                     flags.model);
}

}  // namespace

void addScenesCommand(CLI::App& app, ExitStatus& status) {
  const auto flags = std::make_shared<SceneFlags>();
  CLI::App& command = *app.add_subcommand("scenes", "Say what kind of place each picture shows");
  command.add_option("--model", flags->model, "default (eight outdoor categories), or a file from `train scenes`");
  addCudaFlag(command, flags->cuda);
  addRunFlags(command, flags->run);
  command.callback([flags, &status] { status = labelScenes(*flags); });
}

}  // namespace fragsight::cli
