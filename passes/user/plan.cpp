#include "passes/user/plan.hpp"

#include <algorithm>
#include <cmath>

#include "passes/core/frame_texture.hpp"

namespace fragsight::user {
namespace {

using Sides = Expression::Value;

constexpr int kMaxRuns = 100'000;
constexpr int kMaxKernelSide = 1025;

/// The slack is for products such as 0.29 * 100.
double roundedDown(double value) { return std::floor(value + 1e-9); }

class Planner {
 public:
  Planner(const Recipe& recipe, std::vector<cv::Size> given, int longestSide, double maxBytes)
      : recipe_(recipe),
        plan_{std::move(given), std::vector(recipe.steps.size(), 1)},
        longestSide_(longestSide),
        maxBytes_(maxBytes) {}

  Plan plan() {
    for (const int index : recipe_.order) {
      const StepRecipe& step = recipe_.steps[index];
      if (step.width) {
        plan_.sizes[step.target] = sizeOfPass(step);
        if (step.repeat) plan_.repeats[index] = repeatsOf(step);
      } else {
        planStage(step);
      }
      addMemory(step);
    }
    return std::move(plan_);
  }

 private:
  [[nodiscard]] std::optional<Sides> evaluate(const Expression& expression) const {
    return expression.evaluate([this](const std::string& name) -> std::optional<Sides> {
      const auto [kind, index] = recipe_.operands.at(name);
      if (kind == Operand::Kind::Parameter)
        return Sides{recipe_.parameters[index].value, recipe_.parameters[index].value};
      const cv::Size2d size = plan_.sizes[index];
      if (size.empty()) return std::nullopt;
      return Sides{kind == Operand::Kind::Height ? size.height : size.width,
                   kind == Operand::Kind::Width ? size.width : size.height};
    });
  }

  /// With a frame at hand the fault is that frame's, and the next may do.
  [[noreturn]] void refuse(const Place& place, const std::string& problem) const {
    const cv::Size frame = plan_.sizes[kFrameTexture];
    if (frame.empty()) place.fail("{}", problem);
    fail(ErrorKind::Argument, "{}: with a frame of {}x{}, {}", place.text(), frame.width, frame.height, problem);
  }

  [[nodiscard]] int sideOf(const StepRecipe& step, const char* what, double exact) const {
    const double side = roundedDown(exact);
    if (side >= 1 && side <= longestSide_) return static_cast<int>(side);
    refuse(
        step.width->place(),
        fmt::format("the {} of '{}' is {:g}; on this device it must be from 1 to {}, so bound it with min() or max()",
                    what, step.name, side, longestSide_));
  }

  [[nodiscard]] cv::Size sizeOfPass(const StepRecipe& step) const {
    const auto across = evaluate(*step.width);
    const auto down = step.height ? evaluate(*step.height) : across;
    cv::Size size;
    if (across) size.width = sideOf(step, "width", across->x);
    if (down) size.height = sideOf(step, "height", down->y);
    if (cv::Size2d(size).area() > kMaxPixels) {
      refuse(step.width->place(), fmt::format("'{}' is {}x{}; the limit is {:g} megapixels, so reduce it", step.name,
                                              size.width, size.height, kMaxPixels / 1e6));
    }
    return size;
  }

  int repeatsOf(const StepRecipe& step) {
    const double count = roundedDown(evaluate(*step.repeat).value_or(Sides{1, 1}).x);
    runs_ += count;
    if (count >= 1 && runs_ <= kMaxRuns) return static_cast<int>(count);
    refuse(step.repeat->place(),
           fmt::format("'{}' repeats {:g} times; it must be at least 1, and the limit is {} repeats in a frame",
                       step.name, count, kMaxRuns));
  }

  void addMemory(const StepRecipe& step) {
    for (int index = step.target; index < step.target + step.levels; ++index) {
      const TextureRecipe& texture = recipe_.textures[index];
      int copies = step.kind == StepRecipe::Kind::Fragment ? 3 : 1;
      for (const bool another : {texture.remembered, step.persistent, step.repeat.has_value()})
        copies += another ? 1 : 0;
      bytes_ += copies * cv::Size2d(plan_.sizes[index]).area() * engine::traitsOf(texture.format).texelBytes;
    }
    if (bytes_ <= maxBytes_) return;
    refuse(step.place,
           fmt::format("the textures up to '{}' take {:.1f} GB; on this device the limit is {:g} GB, so use "
                       "smaller sizes or formats",
                       step.name, bytes_ / 1e9, maxBytes_ / 1e9));
  }

  void planStage(const StepRecipe& step) {
    using Role = TextureRecipe::Role;
    const Role role = recipe_.textures[step.target].role;
    cv::Size& own = plan_.sizes[step.target];
    if (role == Role::List) own = {2, std::min(step.count + 1, longestSide_)};
    if (role == Role::Summary) own = {step.kind == StepRecipe::Kind::Histogram ? step.count : 1, 1};
    if (role != Role::Plain) return;
    const cv::Size kernel = step.kernel ? plan_.sizes[step.kernel->texture] : cv::Size();
    if (std::max(kernel.width, kernel.height) > kMaxKernelSide) {
      refuse(step.kernel->place, fmt::format("the kernel '{}' is {}x{}; the limit is {} a side, so give it a //!size",
                                             step.kernel->name, kernel.width, kernel.height, kMaxKernelSide));
    }
    const cv::Size image = plan_.sizes[step.inputs.front().texture];
    for (int level = 0; level < step.levels; ++level) {
      const auto reduced = [&](int side) {
        return std::max(1, static_cast<int>(std::lround(side / std::pow(step.ratio, level))));
      };
      plan_.sizes[step.target + level] =
          image.empty() ? cv::Size() : cv::Size(reduced(image.width), reduced(image.height));
    }
  }

  const Recipe& recipe_;
  Plan plan_;
  int longestSide_;
  double maxBytes_;
  double runs_ = 0;
  double bytes_ = 0;
};

}  // namespace

Plan planFor(const Recipe& recipe, std::vector<cv::Size> given, int longestSide, double maxBytes) {
  return Planner(recipe, std::move(given), longestSide, maxBytes).plan();
}

}  // namespace fragsight::user
