#pragma once

#include <span>
#include <vector>

#include <fragsight/uniform.hpp>

#include "engine/program.hpp"

namespace fragsight {

/// A user's uniforms in the form that the engine takes. The uniforms must outlive it.
class UniformArguments {
 public:
  /// Throws if a name is given twice, or if a texture is not a live one of this device. Requires a scope.
  UniformArguments(const engine::Device& device, std::span<const Uniform> uniforms);

  [[nodiscard]] std::span<const engine::Argument> get() const { return arguments_; }

 private:
  static engine::UniformData numbersOf(const Uniform& uniform);
  static std::vector<engine::SampledTexture> checkedTextures(const engine::Device& device, const Uniform& uniform);

  std::vector<std::vector<engine::SampledTexture>> textures_;
  std::vector<engine::Argument> arguments_;
};

}  // namespace fragsight
