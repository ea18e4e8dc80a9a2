#pragma once

#include <initializer_list>
#include <opencv2/core/types.hpp>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "engine/buffer.hpp"
#include "engine/shader_source.hpp"
#include "engine/texture.hpp"

namespace fragsight::engine {

/// A value for a shader's uniform, sampler or block of that name. `cv::Point` is an `ivec2`.
struct Argument {
  using Value = std::variant<bool, int, float, cv::Point, cv::Vec4i, TextureView, BufferRange>;

  Argument(std::string_view name, Value value) : name(name), value(std::move(value)) {}
  Argument(std::string_view name, const Texture& texture) : name(name), value(texture.view()) {}
  Argument(std::string_view name, cv::Point point) : name(name), value(point) {}
  Argument(std::string_view name, cv::Size size) : name(name), value(cv::Point(size)) {}

  std::string_view name;
  Value value;
};

using Arguments = std::initializer_list<Argument>;

/// A linked GL program, which checks its arguments against the uniforms that it really has.
class Program {
 public:
  /// With a vertex shader `source` is a fragment shader, and without one a compute shader.
  Program(Device& device, std::string name, ShaderSource source, const ShaderSource* vertex);

  /// Makes the program current with these values. `targetSize`, if the shader has it, is the engine's to set.
  void bind(std::span<const Argument> arguments, const TextureView& target) const;
  /// False also for an input that is declared but compiled out.
  [[nodiscard]] bool uses(std::string_view input) const;
  [[nodiscard]] bool hasStorage() const;

 private:
  struct Input {
    std::string name;
    unsigned type;      ///< The GLSL type, or the buffer target of a block.
    int place;          ///< The location, texture unit or binding point.
    std::size_t bytes;  ///< The least that a block needs.
  };
  void findUniforms();
  void findBlocks(unsigned interface, unsigned bufferTarget);
  void set(const Input& input, const Argument::Value& value, const TextureView& target) const;

  Device* device_;
  std::string name_;
  ShaderSource source_;
  Handle handle_;
  std::vector<Input> inputs_;
  int targetSizeLocation_ = -1;
};

}  // namespace fragsight::engine
