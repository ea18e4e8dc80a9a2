#include <algorithm>
#include <cmath>
#include <limits>

#include "engine/arithmetic.hpp"
#include "engine/format.hpp"
#include "engine/pass.hpp"
#include "passes/user/step.hpp"

namespace fragsight::user {
namespace {

/// Combines squares of texels in rounds, in an order that is the same on every run.
class CombiningStep : public Step {
 public:
  CombiningStep(const Context& context, Executor executor, const StepRecipe& step, std::string_view combine)
      : step_(step),
        workspace_(context, {.executor = executor}),
        reduce_(workspace_, "reduce", "user/reduce.glsl",
                engine::Defines().set("BLOCK", kBlock).set("COMBINE(a, b)", combine)) {}

  void run(FrameState& state, int /*repeats*/) override {
    engine::Texture& target = *state.textures[step_.target];
    TextureView values = state.view(step_.inputs.front());
    for (bool odd = false; values.id != target.view().id; odd = !odd) {
      const cv::Size size(divideUp(values.size.width, kBlock), divideUp(values.size.height, kBlock));
      engine::Texture& next =
          size.area() == 1 ? target : workspace_.texture(odd ? "odd" : "even", {target.view().format, size});
      reduce_.run(next, {{"values", values}, {"valuesSize", values.size}});
      values = next.view();
    }
  }

 private:
  static constexpr int kBlock = 8;

  const StepRecipe& step_;
  engine::Workspace workspace_;
  engine::Pass reduce_;
};

class HistogramStep : public Step {
 public:
  HistogramStep(const Context& context, Executor executor, const Recipe& recipe, const StepRecipe& step)
      : step_(step),
        workspace_(context, {.executor = executor}),
        vote_(workspace_, "vote", "user/histogram.glsl", definesFor(recipe, step).flag("VOTING", true)),
        gather_(workspace_, "counts", "user/histogram.glsl", definesFor(recipe, step).flag("VOTING", false)),
        counts_(workspace_.device(), engine::Buffer::Kind::Device, sizeof(cv::Vec4i) * step.count) {
    counts_.zero();
  }

  void run(FrameState& state, int /*repeats*/) override {
    const TextureView& values = state.view(step_.inputs.front());
    vote_.run(workspace_.texture("voters", {Format::R8, values.size}),
              {{"values", values}, {"Counts", counts_.whole()}});
    gather_.run(*state.textures[step_.target], {{"Counts", counts_.whole()}});
  }

 private:
  static engine::Defines definesFor(const Recipe& recipe, const StepRecipe& step) {
    return engine::Defines()
        .set("BINS", step.count)
        .set("CHANNELS", CV_MAT_CN(engine::traitsOf(recipe.textures[step.target].format).matType))
        .set("LOW", static_cast<float>(step.low))
        .set("SCALE", scaleOf(step));
  }

  /// GLSL's division is not exact, and differs between devices. This is rounded up, so that a value on the edge between
  /// two bins always counts in the upper one.
  static float scaleOf(const StepRecipe& step) {
    constexpr float kLargest = std::numeric_limits<float>::max();
    const double exact = std::min<double>(step.count / (step.high - step.low), kLargest);
    const auto nearest = static_cast<float>(exact);
    return nearest < exact ? std::nextafter(nearest, kLargest) : nearest;
  }

  const StepRecipe& step_;
  engine::Workspace workspace_;
  engine::Pass vote_;
  engine::Pass gather_;
  engine::Buffer counts_;
};

/// Counts before it lists, so that the points have the same order on every run.
class PointsStep : public Step {
 public:
  PointsStep(const Context& context, Executor executor, const StepRecipe& step)
      : step_(step), workspace_(context, {.executor = executor}), rounds_{round(0), round(1), round(2)} {}

  void run(FrameState& state, int /*repeats*/) override {
    const TextureView& values = state.view(step_.inputs.front());
    engine::Texture& inRow = workspace_.texture("in row", {Format::RGBA32I, {values.size.height, 1}});
    engine::Texture& upToRow = workspace_.texture("up to row", {Format::RGBA32I, inRow.size()});
    rounds_[0].run(inRow, {{"values", values}, {"valuesSize", values.size}});
    rounds_[1].run(upToRow, {{"counts", inRow}});
    rounds_[2].run(*state.textures[step_.target],
                   {{"values", values}, {"valuesSize", values.size}, {"counts", upToRow}});
    state.results.push_back({.value = {step_.name}, .seen = values.size});
  }

 private:
  engine::Pass round(int number) {
    return {workspace_, "points", "user/points.glsl", engine::Defines().set("ROUND", number)};
  }

  const StepRecipe& step_;
  engine::Workspace workspace_;
  std::array<engine::Pass, 3> rounds_;
};

}  // namespace

std::unique_ptr<Step> makeReductionStep(const Context& context, Executor executor, const Recipe& recipe,
                                        const StepRecipe& step) {
  using enum StepRecipe::Kind;
  if (step.kind == Histogram) return std::make_unique<HistogramStep>(context, executor, recipe, step);
  if (step.kind == List) return std::make_unique<PointsStep>(context, executor, step);
  if (step.kind == Sum) return std::make_unique<CombiningStep>(context, executor, step, "((a) + (b))");
  return std::make_unique<CombiningStep>(context, executor, step, step.kind == Minimum ? "min(a, b)" : "max(a, b)");
}

}  // namespace fragsight::user
