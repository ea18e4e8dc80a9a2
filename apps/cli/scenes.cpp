#include <deque>
#include <memory>
#include <nlohmann/json.hpp>

#include "apps/cli/runner.hpp"
#include "apps/media/drawing.hpp"
#include "engine/cuda_status.hpp"
#include "passes/common/frame.hpp"
#include "passes/scenes/describer.hpp"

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
  std::vector<cv::Mat> waiting;
  std::deque<Scene> scenes;
  const auto submit = [&](const cv::Mat& image) {
    checkImage(image);
    waiting.push_back(sceneSquareOf(image));
  };
  const auto collect = [&](Json& record, cv::Mat& picture) {
    if (scenes.empty())
      std::ranges::move(classifier.classifyAll(std::exchange(waiting, {})), std::back_inserter(scenes));
    const Scene& scene = scenes.front();
    record["label"] = scene.label;
    for (std::size_t i = 0; i < scene.scores.size(); ++i)
      record["scores"][model.categories()[i]] = tenThousandths(scene.scores[i]);
    if (!picture.empty()) media::drawScene(picture, scene, model.categories());
    scenes.pop_front();
  };
  return runPipeline(flags.run, {.submit = submit, .collect = collect, .batch = SceneDescriber::kBatch}, flags.model);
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
