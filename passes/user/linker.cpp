#include <algorithm>
#include <array>

#include "engine/format.hpp"
#include "passes/user/code_checks.hpp"
#include "passes/user/recipe.hpp"

namespace fragsight::user {
namespace {

using Kind = StepRecipe::Kind;
using Role = TextureRecipe::Role;
using engine::Component;
using engine::traitsOf;

constexpr std::string_view kPrevious = "previous.";
constexpr std::string_view kCoarser = "coarser.";

class Linker {
 public:
  explicit Linker(Recipe& recipe) : recipe_(recipe) {}

  void link() {
    nameOperands();
    for (int step = 0; step < std::ssize(recipe_.steps); ++step) visit(step);
    // Only now, since the previous frame's textures may come from later steps.
    for (const StepRecipe& step : recipe_.steps) checkStart(step);
  }

 private:
  void nameOperands() {
    for (int index = 0; const ShaderParameter& parameter : recipe_.parameters)
      recipe_.operands[parameter.name] = {Operand::Kind::Parameter, index++};
    for (int index = 0; index < std::ssize(recipe_.textures); ++index) {
      const std::string& name = recipe_.textures[index].name;
      for (const char* part : {"", ".size"}) recipe_.operands[name + part] = {Operand::Kind::Size, index};
      for (const char* part : {".width", ".size.x"}) recipe_.operands[name + part] = {Operand::Kind::Width, index};
      for (const char* part : {".height", ".size.y"}) recipe_.operands[name + part] = {Operand::Kind::Height, index};
    }
  }

  void visit(int index) {
    if (std::ranges::find(recipe_.order, index) != recipe_.order.end()) return;
    StepRecipe& step = recipe_.steps[index];
    open_.push_back(index);
    for (Input& input : step.inputs) resolve(input, step, step.repeat.has_value());
    for (auto* input : {&step.start, &step.kernel}) {
      if (*input) resolve(**input, step, false);
    }
    if (step.kind == Kind::Pass || step.kind == Kind::Fragment) {
      finishPass(step);
    } else {
      finishStage(step);
    }
    open_.pop_back();
    recipe_.order.push_back(index);
  }

  /// Puts the step that makes the texture before the one being visited.
  void need(int texture, const Place& place) {
    const int maker = recipe_.textures[texture].step;
    if (maker < 0) return;
    const auto first = std::ranges::find(open_, maker);
    if (first == open_.end()) return visit(maker);
    std::string cycle;
    for (auto step = first; step != open_.end(); ++step) cycle += recipe_.steps[*step].name + " needs ";
    place.fail("there is a cycle: {}{}; read previous.{} for the frame before, or iterate one pass with //!repeat",
               cycle, recipe_.steps[maker].name, recipe_.textures[texture].name);
  }

  /// In a pass over levels, a pyramid's name stands for the level at hand.
  std::string textureNameFor(Input& input, const StepRecipe& step) const {
    const bool coarser = input.name.starts_with(kCoarser);
    std::string name = input.previous || coarser ? input.name.substr(input.name.find('.') + 1) : input.name;
    const auto levels = recipe_.levelCounts.find(name);
    if (!step.level || levels == recipe_.levelCounts.end()) {
      if (coarser)
        input.place.fail("only a pass under //!over has a coarser level, and only of a pyramid or such a pass");
      return name;
    }
    input.zeros = coarser && *step.level + 1 == levels->second;
    return name + std::to_string(*step.level + (coarser && !input.zeros ? 1 : 0));
  }

  void resolve(Input& input, const StepRecipe& step, bool mayBeOwn) {
    input.previous = input.name.starts_with(kPrevious);
    const std::string name = textureNameFor(input, step);
    input.texture = input.place.answerFor([&] { return recipe_.textureIndex(name); });
    TextureRecipe& texture = recipe_.textures[input.texture];
    if (input.previous && !texture.lookup.empty())
      input.place.fail("'{}' is a lookup, which never changes; leave out 'previous.'", name);
    if (input.previous && texture.role == Role::Bound)
      input.place.fail("'{}' is a further input, which is not remembered; copy it with a pass", name);
    if (input.previous) texture.remembered = true;
    const bool own = input.texture == step.target && (mayBeOwn || input.zeros);
    if (!input.previous && !own) need(input.texture, input.place);
  }

  void resolve(const std::optional<Expression>& expression, bool mayBeSize) {
    if (!expression) return;
    const Place& place = expression->place();
    for (const std::string& name : expression->names()) {
      const auto found = recipe_.operands.find(name);
      if (found == recipe_.operands.end()) {
        place.fail("there is no parameter or size '{}'; {}", name, suggestion(name, operandNames()));
      }
      const auto [kind, index] = found->second;
      if (kind == Operand::Kind::Size && !mayBeSize) {
        place.fail("'{0}' is a size, and a number is needed; write {1}.width or {1}.height", name,
                   recipe_.textures[index].name);
      }
      if (kind != Operand::Kind::Parameter) need(index, place);
    }
  }

  [[nodiscard]] std::vector<std::string> operandNames() const {
    std::vector<std::string> names;
    for (const auto& [name, operand] : recipe_.operands) {
      if (name.find(".size") == std::string::npos) names.push_back(name);
    }
    return names;
  }

  [[nodiscard]] std::string defaultSize(const StepRecipe& step) const {
    if (step.start && !step.start->previous) return step.start->name;
    for (const Input& input : step.inputs) {
      const TextureRecipe& texture = recipe_.textures[input.texture];
      const bool isPicture = texture.lookup.empty() && texture.role != Role::Summary && texture.role != Role::List;
      if (!input.previous && input.texture != step.target && isPicture) return input.name;
    }
    return "frame";
  }

  void finishPass(StepRecipe& step) {
    for (const Input& input : step.inputs) requireGlslName(input.place, input.name.substr(input.name.find('.') + 1));
    if (!step.width) step.width.emplace(step.place, defaultSize(step));
    resolve(step.width, !step.height);
    resolve(step.height, false);
    resolve(step.repeat, false);
    const bool likeStart = step.start && !step.start->previous && step.start->texture != kFrameTexture &&
                           !step.start->name.starts_with(kCoarser);
    recipe_.textures[step.target].format = step.format.value_or(likeStart ? formatOf(*step.start) : Format::RGBA32F);
  }

  void finishStage(const StepRecipe& step) {
    const Input& image = step.inputs.front();
    for (const Input& input : {image, step.kernel.value_or(image)}) {
      if (input.previous) input.place.fail("only a //!pass reads the previous frame; copy {} with one", input.name);
      if (traitsOf(formatOf(input)).component != Component::Float)
        input.place.fail("'{}' holds integers; give it a format such as r32f", input.name);
      if (recipe_.textures[input.texture].role == Role::List)
        input.place.fail("'{}' is a list, which only a //!pass reads; name a picture", input.name);
    }
    if (step.format && traitsOf(*step.format).component != Component::Float)
      step.place.fail("a pyramid holds no integers; give it a format such as r32f");
    for (int level = 0; level < step.levels; ++level) {
      TextureRecipe& texture = recipe_.textures[step.target + level];
      texture.role = roleOf(step);
      texture.format = formatOf(step);
    }
  }

  static Role roleOf(const StepRecipe& step) {
    if (step.kind == Kind::Pyramid || step.kind == Kind::Convolution) return Role::Plain;
    if (step.kind != Kind::List && step.kind != Kind::Stage) return Role::Summary;
    return step.stage.givesTextures() ? Role::Tensor : Role::List;
  }

  [[nodiscard]] Format formatOf(const StepRecipe& stage) const {
    if (stage.kind == Kind::List || stage.kind == Kind::Stage) return Format::RGBA32F;
    constexpr std::array kFloats{Format::R32F, Format::RG32F, Format::RGBA32F, Format::RGBA32F};
    const int channels = CV_MAT_CN(traitsOf(formatOf(stage.inputs.front())).matType);
    const Format bytes = channels == 1 ? Format::R8 : Format::RGBA8;
    return stage.kind == Kind::Pyramid ? stage.format.value_or(bytes) : kFloats[channels - 1];
  }

  void checkStart(const StepRecipe& step) const {
    if (!step.start) return;
    const engine::FormatTraits& own = traitsOf(recipe_.textures[step.target].format);
    const engine::FormatTraits& start = traitsOf(formatOf(*step.start));
    if (own.component != start.component) {
      step.start->place.fail("'{}' is {} and cannot start from '{}', which is {}; give both one format", step.name,
                             own.name, step.start->name, start.name);
    }
  }

  [[nodiscard]] Format formatOf(const Input& input) const { return recipe_.textures[input.texture].format; }

  Recipe& recipe_;
  std::vector<int> open_;  ///< The steps being visited, each needed by the one before it.
};

}  // namespace

void linkRecipe(Recipe& recipe) { Linker(recipe).link(); }

}  // namespace fragsight::user
