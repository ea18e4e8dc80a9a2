#pragma once

#include <array>
#include <map>
#include <string>

#include "engine/program.hpp"
#include "engine/workspace.hpp"

namespace fragsight::engine {

/// What passes and kernels share: a GLSL file, compiled at first use for each kind of target and input.
/// The shader sees its target's depth as `LAYERS`, and that of a layered input `x` as `x_LAYERS`.
class Stage {
 public:
  /// `code`, if any, follows the file.
  Stage(Workspace& workspace, std::string name, std::string file, Defines defines = {}, SourceLines code = {})
      : workspace_(&workspace),
        name_(std::move(name)),
        file_(std::move(file)),
        defines_(std::move(defines)),
        code_(std::move(code)) {}

 protected:
  enum class Wrapper { Fragment, Compute, None };
  const Program& programFor(Wrapper wrapper, const TextureView& target, std::span<const Argument> arguments);
  void execute(Wrapper wrapper, Texture& target, cv::Size groups, std::span<const Argument> arguments);
  [[nodiscard]] Executor executor() const { return workspace_->executor(); }

 private:
  using Signature = std::array<int, 2 + kTextureUnits>;
  [[nodiscard]] Program compile(Wrapper wrapper, const TextureView& target, std::span<const Argument> arguments) const;

  Workspace* workspace_;
  std::string name_;
  std::string file_;
  Defines defines_;
  SourceLines code_;
  std::map<Signature, Program> programs_;
};

/// A GLSL function from a target texel to its value, run by the workspace's executor:
///
///     vec4 pass(ivec2 p)                              // uvec4 or ivec4 for an integer target
///     void pass(ivec2 p, out vec4 value[LAYERS])      // for a layered target
class Pass : Stage {
 public:
  using Stage::Stage;
  void run(Texture& target, Arguments arguments) { run(target, std::span(arguments)); }
  void run(Texture& target, std::span<const Argument> arguments);
  /// Compiles now, for a plain 2D target and inputs.
  const Program& prepare(Format target) { return programFor(wrapper(), {.size = {}, .format = target}, {}); }

 private:
  [[nodiscard]] Wrapper wrapper() const {
    return executor() == Executor::Fragment ? Wrapper::Fragment : Wrapper::Compute;
  }
};

/// A compute shader with its own `main` and group size, which writes through `store(p, layer, value)`.
class Kernel : Stage {
 public:
  using Stage::Stage;
  void run(Texture& target, cv::Size groups, Arguments arguments) { execute(Wrapper::None, target, groups, arguments); }
};

}  // namespace fragsight::engine
