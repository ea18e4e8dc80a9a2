#pragma once

#include "engine/program.hpp"

namespace fragsight::engine {

/// A GL sampler object, for `SampledTexture`.
class Sampler {
 public:
  enum class Filter { Nearest, Linear, Mipmap };
  enum class Wrap { Clamp, Repeat, Mirror };

  Sampler(Device& device, Filter filter, Wrap wrap);
  [[nodiscard]] unsigned id() const { return handle_.id(); }

 private:
  Handle handle_;
};

/// A vertex and a fragment shader that each have their own `main`, drawn as a strip of four vertices.
class QuadShader {
 public:
  /// The code is GLSL 4.50, without a `#version` line.
  QuadShader(Device& device, const std::string& name, const SourceLines& vertex, const SourceLines& fragment);

  [[nodiscard]] const Program& program() const { return program_; }
  /// Texels that are discarded or not covered become zeros.
  void draw(Texture& target, std::span<const Argument> arguments);

 private:
  Program program_;
};

}  // namespace fragsight::engine
