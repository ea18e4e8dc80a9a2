#include <algorithm>
#include <array>

#include "engine/format.hpp"
#include "passes/user/code_checks.hpp"
#include "passes/user/recipe.hpp"

namespace fragsight::user {
namespace {

using Kind = StepRecipe::Kind;
using engine::Component;
using engine::traitsOf;

constexpr std::string_view kPrevious = "previous.";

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
    for (Input& input : step.inputs) resolve(input, step.repeat && input.name == step.name);
    for (auto* input : {&step.start, &step.kernel}) {
      if (*input) resolve(**input, false);
    }
    if (step.kind == Kind::Pass) {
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

  void resolve(Input& input, bool lastIteration) {
    input.previous = input.name.starts_with(kPrevious);
    const std::string name = input.name.substr(input.previous ? kPrevious.size() : 0);
    input.texture = input.place.answerFor([&] { return recipe_.textureIndex(name); });
    TextureRecipe& texture = recipe_.textures[input.texture];
    if (input.previous && !texture.lookup.empty())
      input.place.fail("'{}' is a lookup, which never changes; leave out 'previous.'", name);
    if (input.previous) texture.remembered = true;
    if (!input.previous && !lastIteration) need(input.texture, input.place);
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
      if (!input.previous && input.texture != step.target && recipe_.textures[input.texture].lookup.empty())
        return input.name;
    }
    return "frame";
  }

  void finishPass(StepRecipe& step) {
    for (const Input& input : step.inputs) requireGlslName(input.place, recipe_.textures[input.texture].name);
    if (!step.width) step.width.emplace(step.place, defaultSize(step));
    resolve(step.width, !step.height);
    resolve(step.height, false);
    resolve(step.repeat, false);
    const bool likeStart = step.start && !step.start->previous && step.start->texture != kFrameTexture;
    recipe_.textures[step.target].format = step.format.value_or(likeStart ? formatOf(*step.start) : Format::RGBA32F);
  }

  void finishStage(const StepRecipe& step) {
    const Input& image = step.inputs.front();
    for (const Input& input : {image, step.kernel.value_or(image)}) {
      if (input.previous) input.place.fail("only a //!pass reads the previous frame; copy {} with one", input.name);
      if (traitsOf(formatOf(input)).component != Component::Float)
        input.place.fail("'{}' holds integers; give it a format such as r32f", input.name);
    }
    constexpr std::array kFloats{Format::R32F, Format::RG32F, Format::RGBA32F, Format::RGBA32F};
    const int channels = CV_MAT_CN(traitsOf(formatOf(image)).matType);
    const Format bytes = channels == 1 ? Format::R8 : Format::RGBA8;
    for (int level = 0; level < step.levels; ++level)
      recipe_.textures[step.target + level].format = step.kind == Kind::Pyramid ? bytes : kFloats[channels - 1];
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
