#include <fragsight/drawing.hpp>

#include "engine/fail.hpp"
#include "passes/catalog.hpp"
#include "passes/scenes/spec.hpp"
#include "toolkit/drawing/drawing.hpp"

namespace fragsight {
namespace {

template <typename Item>
void drawAs(std::string_view pipeline, std::span<const Item> items, cv::Mat& picture) {
  render(specNamed(pipeline).draw(Result(std::vector(items.begin(), items.end())), picture.size()), picture);
}

}  // namespace

void draw(cv::Mat& picture, std::span<const Detection> detections) { drawAs("detect", detections, picture); }
void draw(cv::Mat& picture, std::span<const DetectedObject> objects) { drawAs("pose", objects, picture); }
void draw(cv::Mat& picture, std::span<const Face> faces) { drawAs("faces", faces, picture); }
void draw(cv::Mat& picture, std::span<const Limb> limbs) { drawAs("limbs", limbs, picture); }
void draw(cv::Mat& picture, std::span<const Track> tracks) { drawAs("track", tracks, picture); }

void draw(cv::Mat& picture, const Scene& scene, const SceneModel& model) {
  if (scene.scores.size() != model.categories().size()) {
    fail(ErrorKind::Argument, "the scene has {} scores and the model {} categories; give the model that classified it",
         scene.scores.size(), model.categories().size());
  }
  drawAs<SceneItem>("scenes", std::array{SceneItem{scene, model}}, picture);
}

}  // namespace fragsight
