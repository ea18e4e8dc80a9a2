#include <array>
#include <deque>
#include <functional>
#include <utility>

#include "engine/device.hpp"
#include "engine/format.hpp"
#include "engine/pass.hpp"
#include "passes/user/code_checks.hpp"
#include "passes/user/own_names.hpp"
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

engine::SourceLines wholeCode(const Recipe& recipe, const StepRecipe& step, bool inSoftware) {
  engine::SourceLines lines = declarations(recipe, step);
  for (const engine::SourceLines* code : {&recipe.sharedCode, &step.code})
    lines.insert(lines.end(), code->begin(), code->end());
  lines = keptApart(std::move(lines));
  if (inSoftware && (mentions(lines, "for") || mentions(lines, "while")))
    std::ranges::move(engine::Includer(engine::embeddedShader).expand("user/loop_watch.glsl"),
                      std::back_inserter(lines));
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
        device_(workspace.device()),
        pass_(workspace, step.name, "user/inputs.glsl", {}, wholeCode(recipe, step, device_.info().software)),
        spare_(device_) {
    const engine::Program& program = compile(recipe);
    const auto offer = [&](const std::string& name, Source source) {
      if (!program.uses(inShader(name))) return;
      arguments_.emplace_back(names_.emplace_back(inShader(name)), 0);
      sources_.push_back(std::move(source));
    };
    if (program.uses("FragsightLoops")) {
      cutShort_ = engine::Buffer(device_, engine::Buffer::Kind::MappedForReading, sizeof(std::uint32_t));
      *cutShort_.mapped() = {};
    }
    offer("FragsightLoops", [this](const FrameState&) { return cutShort_.whole(); });
    offer("fragsightTurns", [](const FrameState&) { return 2; });
    offer("frameIndex", [](const FrameState& state) { return state.frameIndex; });
    offer("iteration", [this](const FrameState&) { return iteration_; });
    offer("iterationCount", [this](const FrameState&) { return repeats_; });
    for (const ShaderParameter& parameter : recipe.parameters)
      offer(parameter.name, [&parameter](const FrameState&) { return valueOf(parameter); });
    for (const Input& input : step.inputs) {
      offer(input.name + ".texels", [this, &input](const FrameState& state) { return view(state, input); });
      offer(input.name + ".size",
            [this, &input](const FrameState& state) { return cv::Point(view(state, input).size); });
    }
  }

  void run(FrameState& state, int repeats) override {
    engine::Texture& target = *state.textures[step_.target];
    if (repeats > 1) spare_.reshape({target.view().format, target.size()});
    const engine::PingPong pair(target, spare_);
    repeats_ = repeats;
    for (iteration_ = 0; iteration_ < repeats; ++iteration_) {
      for (std::size_t i = 0; i < arguments_.size(); ++i) arguments_[i].value = sources_[i](state);
      pass_.run(iteration_ == 0 ? pair.front() : pair.back(), arguments_);
      if (iteration_ > 0) pair.swap();
    }
    if (cutShort_.size() > 0) requireWholeLoops();
  }

 private:
  using Source = std::function<Argument::Value(const FrameState&)>;

  const engine::Program& compile(const Recipe& recipe) {
    try {
      return pass_.prepare(recipe.textures[step_.target].format);
    } catch (const Error& error) {
      const std::string message = asTyped(error.what());
      throw Error(error.kind(), message + compileHints(recipe, step_, message));
    }
  }

  void requireWholeLoops() {
    engine::Fence::afterStores(device_).wait();
    std::byte& cutShort = *cutShort_.mapped();
    if (cutShort == std::byte()) return;
    cutShort = {};
    fail(ErrorKind::Argument,
         "the loops of '{}' take over 65,535 turns for one texel, which is the limit in software; split the work, such "
         "as into a pass along the rows and one down the columns",
         step_.name);
  }

  [[nodiscard]] const TextureView& view(const FrameState& state, const Input& input) const {
    const bool own = input.texture == step_.target && !input.previous;
    return state.view(own && iteration_ == 0 ? *step_.start : input);
  }

  const StepRecipe& step_;
  engine::Device& device_;
  engine::Pass pass_;
  engine::Texture spare_;
  engine::Buffer cutShort_;  ///< Only where loops are watched.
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
