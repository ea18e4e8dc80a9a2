#include "engine/arithmetic.hpp"
#include "engine/format.hpp"
#include "engine/texel_copy.hpp"
#include "passes/fft/canvas.hpp"
#include "passes/fft/filter_bank.hpp"
#include "passes/fft/lengths.hpp"
#include "passes/user/step.hpp"

namespace fragsight::user {
namespace {

class ConvolutionStep : public Step {
 public:
  ConvolutionStep(const Context& context, Executor executor, const Recipe& recipe, const StepRecipe& step)
      : step_(step),
        kernelIsLookup_(!recipe.textures[step.kernel->texture].lookup.empty()),
        workspace_(context, {.executor = executor}),
        wrap_(workspace_, "kernel", "user/kernel.glsl"),
        gather_(workspace_, "tile", "user/tile.glsl"),
        bank_(workspace_, 1, [this](int /*round*/, cv::Size plane, engine::Texture& target) {
          wrap_.run(target, {{"taps", kernel_}, {"tapCount", kernel_.size}, {"planeSize", plane}});
        }) {}

  void run(FrameState& state, int /*repeats*/) override {
    const TextureView& image = state.view(step_.inputs.front());
    engine::Texture& target = *state.textures[step_.target];
    const int channels = CV_MAT_CN(engine::traitsOf(image.format).matType);
    takeKernel(state.view(*step_.kernel));
    const CanvasPlan& plan = *canvas_->prepare({{image.size}});
    for (int page = 0; page < std::ssize(plan.pages()); ++page) {
      bank_.load(canvas_->paint(image, channels, page));
      const engine::Texture& responses = bank_.respond(0, channels);
      const AtlasTile& placed = plan.pages()[page].tiles.front();
      const cv::Rect area = plan.regionOf(placed).reported;
      const bool whole = area.size() == image.size;
      engine::Texture& tile = whole ? target : workspace_.texture("tile", {target.view().format, area.size()});
      gather_.run(tile, {{"responses", responses},
                         {"corner", area.tl() + CanvasPlan::offsetOf(placed)},
                         {"planeWidth", plan.plane().width},
                         {"channels", channels}});
      if (!whole) engine::copyTexels(tile.view(), target, area.tl());
    }
  }

 private:
  void takeKernel(const TextureView& kernel) {
    kernel_ = kernel;
    if (!kernelIsLookup_) bank_.forgetKernels();
    // In steps, so that a parameter which sets the kernel's size seldom calls for a new canvas.
    const cv::Size reach(roundUp(kernel.size.width / 2, kTransformAlignment / 2),
                         roundUp(kernel.size.height / 2, kTransformAlignment / 2));
    if (!canvas_ || reach != reach_) canvas_.emplace(workspace_, CanvasNeeds{.reach = reach}, step_.border);
    reach_ = reach;
  }

  const StepRecipe& step_;
  bool kernelIsLookup_;
  engine::Workspace workspace_;
  engine::Pass wrap_;
  engine::Pass gather_;
  FilterBank bank_;
  std::optional<Canvas> canvas_;
  TextureView kernel_;
  cv::Size reach_;
};

}  // namespace

std::unique_ptr<Step> makeConvolutionStep(const Context& context, Executor executor, const Recipe& recipe,
                                          const StepRecipe& step) {
  return std::make_unique<ConvolutionStep>(context, executor, recipe, step);
}

}  // namespace fragsight::user
