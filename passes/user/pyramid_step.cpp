#include "engine/arithmetic.hpp"
#include "passes/pyramid/pyramid.hpp"
#include "passes/user/step.hpp"

namespace fragsight::user {
namespace {

class PyramidStep : public Step {
 public:
  PyramidStep(const Context& context, Executor executor, const StepRecipe& step)
      : step_(step),
        workspace_(context, {.executor = executor}),
        pyramid_(workspace_, {.alignment = {kPixelsPerTexel, 1}, .antialias = true, .colour = true}),
        unpack_(workspace_, "level", "user/level.glsl") {}

  void run(FrameState& state, int /*repeats*/) override {
    const TextureView& image = state.view(step_.inputs.front());
    if (image.size != planned_) plan(state, image.size);
    pyramid_.load({image, image.size});
    for (int page = 0; page < std::ssize(pages_); ++page) {
      const engine::Texture& atlas = pyramid_.render(page);
      for (const AtlasTile& tile : pages_[page].tiles)
        unpack_.run(*state.textures[tile.tag], {{"atlas", atlas}, {"origin", tile.origin}});
    }
  }

 private:
  void plan(const FrameState& state, cv::Size image) {
    planned_ = {};  // Should the rest throw, the tables match no size.
    std::vector<AtlasTile> tiles;
    for (int texture = step_.target; texture < step_.target + step_.levels; ++texture) {
      const cv::Size level = state.textures[texture]->size();
      tiles.push_back({level, {0, 0, roundUp(level.width, kPixelsPerTexel), level.height}, texture});
    }
    pages_ = packAtlas(std::move(tiles), workspace_.device().limits().textureSize);
    pyramid_.plan(image, pages_);
    planned_ = image;
  }

  const StepRecipe& step_;
  engine::Workspace workspace_;
  Pyramid pyramid_;
  engine::Pass unpack_;
  std::vector<AtlasPage> pages_;
  cv::Size planned_;
};

/// A pyramid that is given a format, whose values are neither clamped nor rounded beyond it.
class FloatPyramidStep : public Step {
 public:
  FloatPyramidStep(const Context& context, Executor executor, const StepRecipe& step)
      : step_(step), workspace_(context, {.executor = executor}), shrink_(workspace_, "level", "user/shrink.glsl") {}

  void run(FrameState& state, int /*repeats*/) override {
    TextureView finer = state.view(step_.inputs.front());
    for (int texture = step_.target; texture < step_.target + step_.levels; ++texture) {
      shrink_.run(*state.textures[texture], {{"finer", finer}, {"finerSize", finer.size}});
      finer = state.textures[texture]->view();
    }
  }

 private:
  const StepRecipe& step_;
  engine::Workspace workspace_;
  engine::Pass shrink_;
};

}  // namespace

std::unique_ptr<Step> makePyramidStep(const Context& context, Executor executor, const StepRecipe& step) {
  if (step.format) return std::make_unique<FloatPyramidStep>(context, executor, step);
  return std::make_unique<PyramidStep>(context, executor, step);
}

}  // namespace fragsight::user
