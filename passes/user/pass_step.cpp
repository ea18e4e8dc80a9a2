#include <array>
#include <deque>
#include <functional>

#include "engine/gl.hpp"
#include "engine/pass.hpp"
#include "passes/user/code_checks.hpp"
#include "passes/user/step.hpp"

namespace fragsight::user {
namespace {

using engine::Argument;

/// Each stands at the line of its directive, where the compiler then reports what is wrong with it.
engine::SourceLines declarations(const Recipe& recipe, const StepRecipe& step) {
  constexpr std::array kParameterTypes{"float", "int", "bool"};
  constexpr std::array kImageTypes{"Image", "UImage", "IImage"};
  engine::SourceLines lines;
  const auto declare = [&](const Place& place, std::string_view type, std::string_view name) {
    lines.push_back({place.file, place.line, fmt::format("uniform {} {};", type, name)});
  };
  for (auto place = recipe.parameterPlaces.begin(); const ShaderParameter& parameter : recipe.parameters)
    declare(*place++, kParameterTypes[static_cast<int>(parameter.type)], parameter.name);
  std::string remembered;
  for (const Input& input : step.inputs) {
    const TextureRecipe& texture = recipe.textures[input.texture];
    const char* type = kImageTypes[static_cast<int>(engine::traitsOf(texture.format).component)];
    if (input.previous) {
      remembered += fmt::format(" {} {};", type, texture.name);
    } else {
      declare(input.place, type, texture.name);
    }
  }
  if (!remembered.empty()) {
    lines.push_back({step.place.file, step.place.line, fmt::format("struct FragsightPrevious {{{} }};", remembered)});
    declare(step.place, "FragsightPrevious", "previous");
  }
  return lines;
}

engine::SourceLines wholeCode(const Recipe& recipe, const StepRecipe& step) {
  engine::SourceLines lines = declarations(recipe, step);
  for (const engine::SourceLines* code : {&recipe.sharedCode, &step.code})
    lines.insert(lines.end(), code->begin(), code->end());
  return lines;
}

Argument::Value valueOf(const ShaderParameter& parameter) {
  if (parameter.type == ShaderParameter::Type::Float) return static_cast<float>(parameter.value);
  if (parameter.type == ShaderParameter::Type::Int) return static_cast<int>(parameter.value);
  return parameter.value != 0;
}

class PassStep : public Step {
 public:
  PassStep(engine::Workspace& workspace, const Recipe& recipe, const StepRecipe& step)
      : step_(step),
        pass_(workspace, step.name, "user/inputs.glsl", {}, wholeCode(recipe, step)),
        spare_(workspace.device()) {
    const engine::Program& program = compile(recipe);
    const auto offer = [&](const std::string& name, Source source) {
      if (!program.uses(name)) return;
      arguments_.emplace_back(names_.emplace_back(name), 0);
      sources_.push_back(std::move(source));
    };
    offer("frameIndex", [](const Scene& scene) { return scene.frameIndex; });
    offer("iteration", [this](const Scene&) { return iteration_; });
    offer("iterationCount", [this](const Scene&) { return repeats_; });
    for (const ShaderParameter& parameter : recipe.parameters)
      offer(parameter.name, [&parameter](const Scene&) { return valueOf(parameter); });
    for (const Input& input : step.inputs) {
      offer(input.name + ".texels", [this, &input](const Scene& scene) { return view(scene, input); });
      offer(input.name + ".size", [this, &input](const Scene& scene) { return cv::Point(view(scene, input).size); });
    }
  }

  void run(Scene& scene, int repeats) override {
    engine::Texture& target = *scene.textures[step_.target];
    if (repeats > 1) spare_.reshape({target.view().format, target.size()});
    const engine::PingPong pair(target, spare_);
    repeats_ = repeats;
    for (iteration_ = 0; iteration_ < repeats; ++iteration_) {
      for (std::size_t i = 0; i < arguments_.size(); ++i) arguments_[i].value = sources_[i](scene);
      pass_.run(iteration_ == 0 ? pair.front() : pair.back(), arguments_);
      if (iteration_ > 0) pair.swap();
    }
  }

 private:
  using Source = std::function<Argument::Value(const Scene&)>;

  const engine::Program& compile(const Recipe& recipe) {
    try {
      return pass_.prepare(recipe.textures[step_.target].format);
    } catch (const Error& error) {
      throw Error(error.kind(), error.what() + compileHints(recipe, step_, error.what()));
    }
  }

  [[nodiscard]] const TextureView& view(const Scene& scene, const Input& input) const {
    const bool own = input.texture == step_.target && !input.previous;
    return scene.view(own && iteration_ == 0 ? *step_.start : input);
  }

  const StepRecipe& step_;
  engine::Pass pass_;
  engine::Texture spare_;
  /// Only the uniforms that the program really has, each with its name and where its value comes from.
  std::vector<Argument> arguments_;
  std::deque<std::string> names_;
  std::vector<Source> sources_;
  int iteration_ = 0;
  int repeats_ = 1;
};

}  // namespace

std::unique_ptr<Step> makePassStep(engine::Workspace& workspace, const Recipe& recipe, const StepRecipe& step) {
  return std::make_unique<PassStep>(workspace, recipe, step);
}

}  // namespace fragsight::user
