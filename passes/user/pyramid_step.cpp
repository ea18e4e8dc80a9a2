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
        pyramid_(workspace_, {.grain = {kPixelsPerTexel, 1}, .antialias = true, .colour = true}),
        unpack_(workspace_, "level", "user/level.glsl") {}

  void run(Scene& scene, int /*repeats*/) override {
    const TextureView& image = scene.view(step_.inputs.front());
    if (image.size != planned_) plan(scene, image.size);
    pyramid_.load({image, image.size});
    for (int sheet = 0; sheet < std::ssize(sheets_); ++sheet) {
      const engine::Texture& atlas = pyramid_.render(sheet);
      for (const Patch& patch : sheets_[sheet].patches)
        unpack_.run(*scene.textures[patch.tag], {{"atlas", atlas}, {"origin", patch.origin}});
    }
  }

 private:
  void plan(const Scene& scene, cv::Size image) {
    planned_ = {};  // Should the rest throw, the tables match no size.
    std::vector<Patch> patches;
    for (int texture = step_.target; texture < step_.target + step_.levels; ++texture) {
      const cv::Size level = scene.textures[texture]->size();
      patches.push_back({level, {0, 0, roundUp(level.width, kPixelsPerTexel), level.height}, texture});
    }
    sheets_ = packSheets(std::move(patches), workspace_.device().limits().textureSize);
    pyramid_.plan(image, sheets_);
    planned_ = image;
  }

  const StepRecipe& step_;
  engine::Workspace workspace_;
  Pyramid pyramid_;
  engine::Pass unpack_;
  std::vector<Sheet> sheets_;
  cv::Size planned_;
};

}  // namespace

std::unique_ptr<Step> makePyramidStep(const Context& context, Executor executor, const StepRecipe& step) {
  return std::make_unique<PyramidStep>(context, executor, step);
}

}  // namespace fragsight::user
