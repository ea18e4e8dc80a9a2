#pragma once

#include <array>
#include <map>
#include <string>

#include "engine/program.hpp"
#include "engine/workspace.hpp"

namespace fragsight::engine {

/// What passes and kernels share: a GLSL file, compiled at first use for each kind of target and input.
/// The shader sees its target's depth as `LAYERS`, and that of a layered input `x` as `x_LAYERS`.
class Shader {
 public:
  /// `code`, if any, follows the file. With an empty `file` it is the whole shader.
  Shader(Workspace& workspace, std::string name, std::string file, Defines defines = {}, SourceLines code = {})
      : workspace_(&workspace),
        name_(std::move(name)),
        timedAs_(name_),
        file_(std::move(file)),
        defines_(std::move(defines)),
        code_(std::move(code)) {}

  /// Later runs are timed under this name, for a shader that serves several stages.
  void timeAs(const std::string& name) { timedAs_ = name; }

 protected:
  enum class Wrapper { Fragment, Compute, None };
  const Program& programFor(Wrapper wrapper, const TextureView& target, std::span<const Argument> arguments);
  /// `extent` is the texels to draw, or the work groups to dispatch.
  void execute(Wrapper wrapper, Texture& target, const cv::Rect& extent, std::span<const Argument> arguments);
  [[nodiscard]] Executor executor() const { return workspace_->executor(); }
  [[nodiscard]] Workspace& workspace() const { return *workspace_; }
  [[nodiscard]] const std::string& timedAs() const { return timedAs_; }

 private:
  using Signature = std::array<int, 2 + kTextureUnits>;
  [[nodiscard]] Program compile(Wrapper wrapper, const TextureView& target, std::span<const Argument> arguments) const;

  Workspace* workspace_;
  std::string name_;
  std::string timedAs_;
  std::string file_;
  Defines defines_;
  SourceLines code_;
  std::map<Signature, Program> programs_;
};

/// A GLSL function from a target texel to its value, run by the workspace's executor:
///
///     vec4 pass(ivec2 p)                              // uvec4 or ivec4 for an integer target
///     void pass(ivec2 p, out vec4 value[LAYERS])      // for a layered target
class Pass : Shader {
 public:
  using Shader::Shader;
  using Shader::timeAs;
  void run(Texture& target, Arguments arguments) { run(target, std::span(arguments)); }
  void run(Texture& target, std::span<const Argument> arguments) { runIn({{}, target.size()}, target, arguments); }
  /// Writes only that part of the target. Under the compute executor it must be the whole.
  void runIn(const cv::Rect& region, Texture& target, std::span<const Argument> arguments);
  /// Compiles now, for a plain 2D target and inputs.
  const Program& prepare(Format target) { return programFor(wrapper(), {.size = {}, .format = target}, {}); }

 private:
  [[nodiscard]] Wrapper wrapper() const {
    return executor() == Executor::Fragment ? Wrapper::Fragment : Wrapper::Compute;
  }
};

/// A compute shader with its own `main` and group size, which writes through `store(p, layer, value)`.
class Kernel : Shader {
 public:
  using Shader::Shader;
  using Shader::timeAs;
  void run(Texture& target, cv::Size groups, Arguments arguments) { run(target, groups, std::span(arguments)); }
  void run(Texture& target, cv::Size groups, std::span<const Argument> arguments) {
    execute(Wrapper::None, target, {{}, groups}, arguments);
  }
  /// For a kernel that writes only buffers. It may overlap with others until `Device::afterBufferStores`.
  void dispatch(cv::Size groups, std::span<const Argument> arguments);
};

}  // namespace fragsight::engine
