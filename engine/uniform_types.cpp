#include "engine/uniform_types.hpp"

#include <algorithm>
#include <array>

#include "engine/fail.hpp"
#include "engine/gl.hpp"

namespace fragsight::engine {
namespace {

constexpr auto kUniformTypes = std::to_array<UniformType>({
    {GL_BOOL, "bool", UniformKind::Bool},
    {GL_BOOL_VEC2, "bvec2", UniformKind::Bool, 2},
    {GL_BOOL_VEC3, "bvec3", UniformKind::Bool, 3},
    {GL_BOOL_VEC4, "bvec4", UniformKind::Bool, 4},
    {GL_INT, "int", UniformKind::Int},
    {GL_INT_VEC2, "ivec2", UniformKind::Int, 2},
    {GL_INT_VEC3, "ivec3", UniformKind::Int, 3},
    {GL_INT_VEC4, "ivec4", UniformKind::Int, 4},
    {GL_UNSIGNED_INT, "uint", UniformKind::Unsigned},
    {GL_UNSIGNED_INT_VEC2, "uvec2", UniformKind::Unsigned, 2},
    {GL_UNSIGNED_INT_VEC3, "uvec3", UniformKind::Unsigned, 3},
    {GL_UNSIGNED_INT_VEC4, "uvec4", UniformKind::Unsigned, 4},
    {GL_FLOAT, "float", UniformKind::Float},
    {GL_FLOAT_VEC2, "vec2", UniformKind::Float, 2},
    {GL_FLOAT_VEC3, "vec3", UniformKind::Float, 3},
    {GL_FLOAT_VEC4, "vec4", UniformKind::Float, 4},
    {GL_FLOAT_MAT2, "mat2", UniformKind::Float, 2, 2},
    {GL_FLOAT_MAT2x3, "mat2x3", UniformKind::Float, 3, 2},
    {GL_FLOAT_MAT2x4, "mat2x4", UniformKind::Float, 4, 2},
    {GL_FLOAT_MAT3x2, "mat3x2", UniformKind::Float, 2, 3},
    {GL_FLOAT_MAT3, "mat3", UniformKind::Float, 3, 3},
    {GL_FLOAT_MAT3x4, "mat3x4", UniformKind::Float, 4, 3},
    {GL_FLOAT_MAT4x2, "mat4x2", UniformKind::Float, 2, 4},
    {GL_FLOAT_MAT4x3, "mat4x3", UniformKind::Float, 3, 4},
    {GL_FLOAT_MAT4, "mat4", UniformKind::Float, 4, 4},
    {GL_SAMPLER_2D, "sampler2D", UniformKind::Sampler},
    {GL_UNSIGNED_INT_SAMPLER_2D, "usampler2D", UniformKind::Sampler},
    {GL_INT_SAMPLER_2D, "isampler2D", UniformKind::Sampler},
    {GL_SAMPLER_2D_ARRAY, "sampler2DArray", UniformKind::Sampler},
    {GL_UNSIGNED_INT_SAMPLER_2D_ARRAY, "usampler2DArray", UniformKind::Sampler},
    {GL_INT_SAMPLER_2D_ARRAY, "isampler2DArray", UniformKind::Sampler},
    // An image that is only read takes the same argument as a sampler.
    {GL_IMAGE_2D, "sampler2D", UniformKind::Image},
    {GL_IMAGE_2D_ARRAY, "sampler2DArray", UniformKind::Image},
    {GL_UNSIGNED_INT_IMAGE_2D, "usampler2D", UniformKind::Image},
    {GL_UNSIGNED_INT_IMAGE_2D_ARRAY, "usampler2DArray", UniformKind::Image},
    {GL_UNIFORM_BUFFER, "buffer", UniformKind::Block},
    {GL_SHADER_STORAGE_BUFFER, "buffer", UniformKind::Block},
});

}  // namespace

const UniformType* findUniformType(unsigned glType) {
  const auto* found = std::ranges::find(kUniformTypes, glType, &UniformType::glType);
  return found == kUniformTypes.end() ? nullptr : found;
}

const UniformType& uniformTypeOf(UniformKind kind, int rows, int columns) {
  for (const UniformType& type : kUniformTypes) {
    if (type.kind == kind && type.rows == rows && type.columns == columns) return type;
  }
  fail(ErrorKind::Argument, "GLSL has no such type of {} rows and {} columns", rows, columns);
}

void setUniform(int location, const UniformData& data) {
  const UniformType& type = *data.type;
  if (type.columns > 1) {
    const std::array setters{glUniformMatrix2fv,   glUniformMatrix2x3fv, glUniformMatrix2x4fv,
                             glUniformMatrix3x2fv, glUniformMatrix3fv,   glUniformMatrix3x4fv,
                             glUniformMatrix4x2fv, glUniformMatrix4x3fv, glUniformMatrix4fv};
    const auto setter = setters[3 * (type.columns - 2) + (type.rows - 2)];
    setter(location, data.count, GL_FALSE, static_cast<const GLfloat*>(data.components));
  } else if (type.kind == UniformKind::Float) {
    const std::array setters{glUniform1fv, glUniform2fv, glUniform3fv, glUniform4fv};
    setters[type.rows - 1](location, data.count, static_cast<const GLfloat*>(data.components));
  } else if (type.kind == UniformKind::Unsigned) {
    const std::array setters{glUniform1uiv, glUniform2uiv, glUniform3uiv, glUniform4uiv};
    setters[type.rows - 1](location, data.count, static_cast<const GLuint*>(data.components));
  } else {
    const std::array setters{glUniform1iv, glUniform2iv, glUniform3iv, glUniform4iv};
    setters[type.rows - 1](location, data.count, static_cast<const GLint*>(data.components));
  }
}

}  // namespace fragsight::engine
