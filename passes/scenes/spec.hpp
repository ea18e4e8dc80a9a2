#pragma once

#include <fragsight/scene_classifier.hpp>

#include "passes/core/pipeline.hpp"

// This folder says what kind of place a picture shows, by visual words. The picture becomes a grey square, a
// `SceneDescriber` describes its patches, a `WordCounter` counts their nearest words, and a linear SVM scores the
// counts. A `SceneEmbedder` puts a network in the place of the words. docs/internals/scenes.md gives the method.
namespace fragsight {

struct SceneSettings : SceneOptions {
  std::optional<SceneModel> model{};
};

/// A result's one item. The model names the scores.
struct SceneItem {
  Scene scene;
  SceneModel model;
};

const Spec& scenesSpec();

std::unique_ptr<Pipeline> makeScenePipeline(const Spec& spec, const Context& context, Settings settings);

}  // namespace fragsight
