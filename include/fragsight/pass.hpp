#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include <fragsight/context.hpp>
#include <fragsight/texture.hpp>
#include <fragsight/uniform.hpp>

namespace fragsight {

/// A ShaderCode holds the GLSL 4.50 of a pass or a kernel, without a `#version` line. The code may use
/// `#include "file.glsl"`, which looks beside the including file and then beside `file`.
struct FRAGSIGHT_EXPORT ShaderCode {
  /// The text is the GLSL itself.
  std::string text;
  /// Errors name this file, and includes are found from its folder. The file need not exist.
  std::filesystem::path file = "<string>";
  /// Each entry defines a macro ahead of the text, as `#define key value` would.
  std::map<std::string, std::string> defines{};

  /// `load` reads the code from a file.
  static ShaderCode load(const std::filesystem::path& file);
};

/// PassOptions say how a `Pass` is run.
struct PassOptions {
  /// The executor changes the time, and the answer only by rounding.
  Executor executor = Executor::Auto;
};

/// A Pass computes every texel of a target by a GLSL function, as a fragment shader or as a compute shader:
///
///     vec4 pass(ivec2 p)     // It returns uvec4 or ivec4 for a target of integers.
///
/// The code may read the target's size from `ivec2 targetSize`. It reads and returns linear values for sRGB textures.
class FRAGSIGHT_EXPORT Pass {
 public:
  /// This constructor reads the included files. The code is compiled by the first `run` into each format.
  Pass(const Context& context, const ShaderCode& code, const PassOptions& options = {});
  Pass(Pass&& other) noexcept;
  Pass& operator=(Pass&& other) noexcept;
  ~Pass();

  /// `run` fills the target and returns without waiting for the GPU; later calls see the result. Every uniform that the
  /// code uses needs a value in each call. The target cannot also be an input, and cannot be RGB8 or SRGB8.
  void run(Texture& target, const std::vector<Uniform>& uniforms = {});

  /// `executor` returns the executor that runs this pass, which is never `Auto`.
  [[nodiscard]] Executor executor() const;

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

/// A Kernel is a compute shader with its own `main` and group size, so it can use shared memory. It writes a texel of
/// its target by `store(ivec2 p, vec4 value)`, with a uvec4 or ivec4 for a target of integers, and may read
/// `ivec2 targetSize`. A store outside the target does nothing, and texels that are not stored keep their values.
class FRAGSIGHT_EXPORT Kernel {
 public:
  /// This constructor reads the included files. The code is compiled by the first `run` into each format.
  Kernel(const Context& context, const ShaderCode& code);
  Kernel(Kernel&& other) noexcept;
  Kernel& operator=(Kernel&& other) noexcept;
  ~Kernel();

  /// `run` dispatches from 1 to 65,535 work groups along each axis. The rules of `Pass::run` hold for it too.
  void run(Texture& target, cv::Size groups, const std::vector<Uniform>& uniforms = {});

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace fragsight
