#include <array>
#include <deque>
#include <functional>
#include <utility>

#include "engine/device.hpp"
#include "engine/format.hpp"
#include "engine/pass.hpp"
#include "engine/texel_copy.hpp"
#include "passes/user/code_checks.hpp"
#include "passes/user/loop_watch.hpp"
#include "passes/user/own_names.hpp"
#include "passes/user/step.hpp"
#include "passes/user/uniform_value.hpp"

namespace fragsight::user {
namespace {

using engine::Argument;

/// Each stands at the line of its directive, where the compiler then reports what is wrong with it.
engine::SourceLines declarations(const Recipe& recipe, const StepRecipe& step) {
  constexpr std::array kImageTypes{"Image", "UImage", "IImage"};
  engine::SourceLines lines;
  const auto declare = [&](const Place& place, std::string_view type, std::string_view name) {
    lines.push_back({place.file, place.line, fmt::format("uniform {} {};", type, name)});
  };
  for (const UniformRecipe& uniform : recipe.uniforms) declare(uniform.place, uniform.type.text(), uniform.name);
  if (step.level)
    lines.push_back({step.place.file, step.place.line, fmt::format("const int level = {};", *step.level)});
  // The inputs `previous.NAME` and `coarser.NAME` are members of those two.
  std::map<std::string, std::string> members;
  for (const Input& input : step.inputs) {
    const char* type = kImageTypes[static_cast<int>(engine::traitsOf(recipe.textures[input.texture].format).component)];
    if (const std::size_t dot = input.name.find('.'); dot != std::string::npos) {
      members[input.name.substr(0, dot)] += fmt::format(" {} {};", type, input.name.substr(dot + 1));
    } else {
      declare(input.place, type, input.name);
    }
  }
  for (const auto& [name, own] : members) {
    lines.push_back({step.place.file, step.place.line, fmt::format("struct Fragsight_{} {{{} }};", name, own)});
    declare(step.place, "Fragsight_" + name, name);
  }
  return lines;
}

engine::SourceLines wholeCode(const Recipe& recipe, const StepRecipe& step, const engine::Device& device) {
  const auto isList = [&](const Input& input) {
    return recipe.textures[input.texture].role == TextureRecipe::Role::List;
  };
  engine::SourceLines lines = declarations(recipe, step);
  for (const engine::SourceLines* code : {&recipe.sharedCode, &step.code})
    lines.insert(lines.end(), code->begin(), code->end());
  lines = keptApart(std::move(lines));
  std::ranges::move(LoopWatch::codeFor(device, lines), std::back_inserter(lines));
  // Shared code may use a list's functions, and a file without lists keeps their names for itself.
  if (std::ranges::any_of(recipe.steps,
                          [&](const StepRecipe& one) { return std::ranges::any_of(one.inputs, isList); })) {
    const engine::SourceLines functions = engine::Includer(engine::embeddedShader).expand("user/lists.glsl");
    lines.insert(lines.begin(), functions.begin(), functions.end());
  }
  return lines;
}

class PassStep : public Step {
 public:
  PassStep(engine::Workspace& workspace, const Recipe& recipe, const StepRecipe& step)
      : step_(step),
        device_(workspace.device()),
        pass_(workspace, step.name, "user/inputs.glsl", {}, wholeCode(recipe, step, device_)),
        spare_(device_) {
    const engine::Program& program = compile(recipe);
    const auto offer = [&](const std::string& name, Source source) {
      if (!program.uses(inShader(name))) return;
      arguments_.emplace_back(names_.emplace_back(inShader(name)), 0);
      sources_.push_back(std::move(source));
    };
    offer("frameIndex", [](const FrameState& state) { return state.frameIndex; });
    offer("iteration", [this](const FrameState&) { return iteration_; });
    offer("iterationCount", [this](const FrameState&) { return repeats_; });
    for (const UniformRecipe& uniform : recipe.uniforms) {
      offer(uniform.name, [&recipe, &uniform, value = UniformValue(uniform.type)](const FrameState&) mutable {
        return value.of(recipe, uniform);
      });
    }
    if (step.start) addZerosFor(recipe, *step.start);
    for (const Input& input : step.inputs) {
      addZerosFor(recipe, input);
      offer(input.name + ".texels", [this, &input](const FrameState& state) { return view(state, input); });
      offer(input.name + ".size",
            [this, &input](const FrameState& state) { return cv::Point(view(state, input).size); });
    }
    loops_.emplace(device_, program, arguments_);
  }

  void run(FrameState& state, int repeats) override {
    engine::Texture& target = *state.textures[step_.target];
    if (repeats > 1) spare_.reshape({target.view().format, target.size()});
    const engine::PingPong pair(target, spare_);
    repeats_ = repeats;
    for (iteration_ = 0; iteration_ < repeats; ++iteration_) {
      for (std::size_t i = 0; i < sources_.size(); ++i) arguments_[i].value = sources_[i](state);
      pass_.run(iteration_ == 0 ? pair.front() : pair.back(), arguments_);
      if (iteration_ > 0) pair.swap();
    }
    loops_->requireWholeLoops(step_.name);
  }

 private:
  using Source = std::function<Argument::Value(const FrameState&)>;

  const engine::Program& compile(const Recipe& recipe) {
    try {
      return pass_.prepare(recipe.textures[step_.target].format);
    } catch (const Error& error) {
      const std::string message = withoutCandidates(asTyped(error.what()));
      throw Error(error.kind(), message + compileHints(recipe, step_, message));
    }
  }

  void addZerosFor(const Recipe& recipe, const Input& input) {
    if (!input.zeros) return;
    const engine::TextureShape shape{recipe.textures[input.texture].format, {1, 1}};
    engine::clearTexels(zeros_.try_emplace(input.texture, device_, shape).first->second);
  }

  [[nodiscard]] const TextureView& view(const FrameState& state, const Input& input) const {
    const bool own = input.texture == step_.target && !input.previous && !input.zeros;
    const Input& read = own && iteration_ == 0 ? *step_.start : input;
    return read.zeros ? zeros_.at(read.texture).view() : state.view(read);
  }

  const StepRecipe& step_;
  engine::Device& device_;
  engine::Pass pass_;
  engine::Texture spare_;
  std::map<int, engine::Texture> zeros_;
  std::optional<LoopWatch> loops_;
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
