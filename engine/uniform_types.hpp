#pragma once

#include <string_view>

namespace fragsight::engine {

enum class UniformKind { Bool, Int, Unsigned, Float, Sampler, Image, Block };

/// A type of shader input that the engine can set.
struct UniformType {
  unsigned glType;  ///< For a block this is its buffer target.
  std::string_view name;
  UniformKind kind;
  int rows = 1;
  int columns = 1;
};

/// Returns null for a type that cannot be set.
const UniformType* findUniformType(unsigned glType);
/// Returns the type of a scalar, a vector or a matrix. Throws if GLSL has none of that shape.
const UniformType& uniformTypeOf(UniformKind kind, int rows, int columns);

/// Some scalars, vectors or matrices of one type.
struct UniformData {
  const UniformType* type;
  int count;
  const void* components;  ///< Each takes 32 bits, a bool too. Matrices lie column by column, with no gaps.
};

/// Sets a uniform of the current program.
void setUniform(int location, const UniformData& data);

}  // namespace fragsight::engine
