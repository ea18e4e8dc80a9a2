#include "passes/scenes/spec.hpp"

#include "engine/fail.hpp"
#include "passes/common/model_cache.hpp"

namespace fragsight {
namespace {

SceneModel sceneModelNamed(const std::string& name) {
  if (namesNetwork(name))
    fail(ErrorKind::Model, "{0} is a network; first learn categories on it, with `train scenes --features {0}`", name);
  return name == "default" ? SceneModel::standard() : SceneModel::load(name);
}

NamedNumbers namedScores(const SceneItem& item) {
  NamedNumbers scores;
  for (const std::string& category : item.model.categories())
    scores.emplace_back(category, item.scene.scores.at(scores.size()));
  return scores;
}

Schema sceneSchema() {
  return described<SceneItem>(
      {.layout = Schema::Layout::Single,
       .type = "Scene",
       .help = "The best category, and the SVM's margin for each. Margins rank, and are not probabilities."},
      {{{"label", Field::Type::Text}, [](const SceneItem& item) { return item.scene.label; }},
       {{.name = "scores", .type = Field::Type::NamedNumbers, .decimals = 4}, namedScores}});
}

Drawing drawScene(const Result& result, cv::Size /*picture*/) {
  NamedNumbers scores = namedScores(result.items<SceneItem>().front());
  std::ranges::stable_sort(scores, {}, [](const auto& score) { return -score.second; });
  return {Ranking{std::move(scores)}};
}

void layOutScene(const Settings& /*settings*/, std::string_view name, TextureLayout& layout) {
  if (name == "gradients")
    layout.unpack(Packing::SceneGradients, layout.size, 2, "Each pixel's gradient: its magnitude, and its bin of 32.");
}

}  // namespace

const Spec& scenesSpec() {
  static const Spec kSpec{
      .name = "scenes",
      .help = "Say what kind of place each picture shows",
      .details = "A batch gives the same results as single calls, and on a GPU far sooner.",
      .type = "SceneClassifier",
      .method = "classify",
      .batchMethod = "classify_all",
      .maxBatch = 64,
      .defaults = SceneSettings(),
      .model = bound<SceneSettings>(
          {"SceneModel", "default (eight outdoor categories), or a file from `train scenes`", "standard"},
          sceneModelNamed),
      .options = engineOptions<SceneSettings>(),
      .schema = sceneSchema(),
      .draw = drawScene,
      .layOut = layOutScene,
      .make = makeScenePipeline};
  return kSpec;
}

}  // namespace fragsight
