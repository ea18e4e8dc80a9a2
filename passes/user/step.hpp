#pragma once

#include <memory>

#include "engine/workspace.hpp"
#include "passes/core/pipeline.hpp"
#include "passes/user/recipe.hpp"

namespace fragsight::user {

/// What a stage found in one frame.
struct StageResult {
  StageValue value;
  const Spec* spec = nullptr;  ///< A list of points has none.
  cv::Size seen;               ///< This is the size of its input.
};

/// What a user may change between frames, besides the parameters.
struct LiveSettings {
  std::optional<Mouse> mouse{};
  std::optional<Mouse> dragged{};  ///< This is the mouse as it last was with its button down.
  ShaderFilter filter = ShaderFilter::Auto;
  ShaderWrap wrap = ShaderWrap::Auto;
  std::map<std::string, Frame, std::less<>> bound{};
};

/// What the steps of one frame work on. Textures are in the recipe's order, and have their shapes already.
struct FrameState {
  std::vector<engine::Texture*> textures;
  std::vector<engine::Texture> previous;
  int frameIndex = 0;
  bool again = false;  ///< Whether the frame takes the place of the last.
  double time = 0;
  double timeBefore = 0;
  LiveSettings live;
  std::vector<StageResult> results;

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
  /// What it has assumed, which the user should be told.
  [[nodiscard]] virtual Names notes() const { return {}; }
};

/// Compiles the user's GLSL.
std::unique_ptr<Step> makePassStep(engine::Workspace& workspace, const Recipe& recipe, const StepRecipe& step);

// A stage's own textures and passes are in a workspace apart, so that their names never meet the user's.
std::unique_ptr<Step> makePyramidStep(const Context& context, Executor executor, const StepRecipe& step);
std::unique_ptr<Step> makeConvolutionStep(const Context& context, Executor executor, const Recipe& recipe,
                                          const StepRecipe& step);
/// It is a sum, a minimum, a maximum, a histogram or a list.
std::unique_ptr<Step> makeReductionStep(const Context& context, Executor executor, const Recipe& recipe,
                                        const StepRecipe& step);
std::unique_ptr<Step> makeStageStep(const Context& context, Executor executor, const StepRecipe& step);

/// Compiles a plain, Shadertoy or ISF shader, and gives all of the recipe's steps, which share it.
std::vector<std::unique_ptr<Step>> makeFragmentSteps(const Context& context, const Recipe& recipe);

}  // namespace fragsight::user
