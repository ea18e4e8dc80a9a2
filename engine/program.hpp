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
#include "engine/uniform_types.hpp"

namespace fragsight::engine {

/// A texture, and how a shader samples it.
struct SampledTexture {
  TextureView view;
  bool linear = false;
  unsigned sampler = 0;  ///< If it is not 0, this sampler object takes the place of the device's.
};

/// A value for a shader's uniform, sampler or block of that name. `cv::Point` is an `ivec2`.
/// The last two kinds of value also fill arrays, and refer to memory that must outlive the call.
struct Argument {  // NOLINT(bugprone-exception-escape): assigning these alternatives cannot throw.
  using Value = std::variant<bool, int, float, cv::Point, cv::Vec4i, TextureView, BufferRange, UniformData,
                             std::span<const SampledTexture>>;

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
    const UniformType* type;
    int place;              ///< The location, first texture unit or binding point.
    std::size_t bytes = 0;  ///< The least that a block needs.
    int length = 1;         ///< The number of elements that are declared.
    int activeLength = 1;   ///< The number of elements that the driver kept.
  };
  void findUniforms(bool fragment);
  void findBlocks(unsigned interface, unsigned bufferTarget);
  void requireType(const Input& input, std::string_view given) const;
  void set(const Input& input, const Argument::Value& value, const TextureView& target) const;
  void setTexture(const Input& input, int element, const SampledTexture& texture, const TextureView& target) const;

  Device* device_;
  std::string name_;
  ShaderSource source_;
  Handle handle_;
  std::vector<Input> inputs_;
  int targetSizeLocation_ = -1;
};

}  // namespace fragsight::engine
