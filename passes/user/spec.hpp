#pragma once

#include <set>

#include <fragsight/shader_pipeline.hpp>

#include "passes/core/pipeline.hpp"
#include "passes/core/textures_item.hpp"
#include "passes/user/step.hpp"

// This folder runs a user's own GLSL file of several passes. `Files` reads it, the parser and the linker make a
// `Recipe` of it, a `Plan` gives the sizes for a frame, and a `Runner` runs its steps. docs/shaders.md has the
// language. dialects/ makes a recipe of a plain, Shadertoy or ISF shader.
namespace fragsight {

struct ShaderSettings : ShaderOptions {
  std::string file{};
  NamedBytes
      contents{};  ///< These are the file, its includes and its lookups. If it is empty, they are read from disk.

  double at = 0;  ///< It is added to each frame's time.
  std::optional<cv::Size> mouse{};
  ShaderFilter filter = ShaderFilter::Auto;
  ShaderWrap wrap = ShaderWrap::Auto;
  bool nested = false;  ///< Whether it is a stage of another.

  // Reading fills in the rest.
  std::set<std::filesystem::path> sought{};
  std::shared_ptr<const user::Recipe> recipe{};
};

struct ShaderFrameItem : TexturesItem {
  std::vector<user::StageResult> stages{};
};

const Spec& shaderSpec();

std::unique_ptr<Pipeline> makeShaderPipeline(const Spec& spec, const Context& context, Settings settings);
/// Requires a pipeline of `shaderSpec`.
user::LiveSettings& liveSettingsOf(Pipeline& pipeline);

}  // namespace fragsight
