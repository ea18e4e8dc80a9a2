#pragma once

#include <memory>

#include "engine/workspace.hpp"
#include "passes/user/recipe.hpp"

namespace fragsight::user {

/// What the steps of one frame work on. Textures are in the recipe's order, and have their shapes already.
struct FrameState {
  std::vector<engine::Texture*> textures;
  std::vector<engine::Texture> previous;
  int frameIndex = 0;

  [[nodiscard]] const TextureView& view(const Input& input) const {
    return input.previous ? previous[input.texture].view() : textures[input.texture]->view();
  }
};

/// A pass or a built-in stage, ready to run. The recipe must outlive it.
class Step {
 public:
  Step() = default;
  Step(const Step&) = delete;
  Step& operator=(const Step&) = delete;
  virtual ~Step() = default;

  virtual void run(FrameState& state, int repeats) = 0;
};

/// Compiles the user's GLSL.
std::unique_ptr<Step> makePassStep(engine::Workspace& workspace, const Recipe& recipe, const StepRecipe& step);

// A stage's own textures and passes are in a workspace apart, so that their names never meet the user's.
std::unique_ptr<Step> makePyramidStep(const Context& context, Executor executor, const StepRecipe& step);
std::unique_ptr<Step> makeConvolutionStep(const Context& context, Executor executor, const Recipe& recipe,
                                          const StepRecipe& step);

}  // namespace fragsight::user
