#include "engine/program.hpp"

#include <algorithm>
#include <array>

#include "engine/compiler.hpp"
#include "engine/device.hpp"
#include "engine/fail.hpp"
#include "engine/gl.hpp"

namespace fragsight::engine {
namespace {

struct InputType {
  GLenum type;
  const char* name;
  bool sampler = false;
};

constexpr std::array<InputType, 13> kInputTypes{{
    {GL_BOOL, "bool"},
    {GL_INT, "int"},
    {GL_FLOAT, "float"},
    {GL_INT_VEC2, "ivec2"},
    {GL_INT_VEC4, "ivec4"},
    {GL_UNIFORM_BUFFER, "buffer"},
    {GL_SHADER_STORAGE_BUFFER, "buffer"},
    {GL_SAMPLER_2D, "sampler2D", true},
    {GL_UNSIGNED_INT_SAMPLER_2D, "usampler2D", true},
    {GL_INT_SAMPLER_2D, "isampler2D", true},
    {GL_SAMPLER_2D_ARRAY, "sampler2DArray", true},
    {GL_UNSIGNED_INT_SAMPLER_2D_ARRAY, "usampler2DArray", true},
    {GL_INT_SAMPLER_2D_ARRAY, "isampler2DArray", true},
}};

const InputType* findType(GLenum type) {
  const auto* found = std::ranges::find(kInputTypes, type, &InputType::type);
  return found == kInputTypes.end() ? nullptr : found;
}

/// The GLSL type that suits a value.
std::string_view typeName(const Argument::Value& value) {
  if (const auto* texture = std::get_if<TextureView>(&value)) {
    constexpr std::array kPlain{"sampler2D", "usampler2D", "isampler2D"};
    constexpr std::array kLayered{"sampler2DArray", "usampler2DArray", "isampler2DArray"};
    return (texture->layers == 0 ? kPlain : kLayered)[static_cast<int>(traitsOf(texture->format).component)];
  }
  constexpr std::array kByAlternative{"bool", "int", "float", "ivec2", "ivec4", "", "buffer"};
  static_assert(kByAlternative.size() == std::variant_size_v<Argument::Value>);
  return kByAlternative[value.index()];
}

int resourceCount(GLuint program, GLenum interface) {
  GLint count = 0;
  glGetProgramInterfaceiv(program, interface, GL_ACTIVE_RESOURCES, &count);
  return count;
}

int resourceProperty(GLuint program, GLenum interface, int index, GLenum property) {
  GLint value = 0;
  glGetProgramResourceiv(program, interface, index, 1, &property, 1, nullptr, &value);
  return value;
}

std::string resourceName(GLuint program, GLenum interface, int index) {
  std::string name(resourceProperty(program, interface, index, GL_NAME_LENGTH), '\0');
  glGetProgramResourceName(program, interface, index, static_cast<GLsizei>(name.size()), nullptr, name.data());
  name.pop_back();
  return name;
}

}  // namespace

Program::Program(Device& device, std::string name, ShaderSource source, const ShaderSource* vertex)
    : device_(&device),
      name_(std::move(name)),
      source_(std::move(source)),
      handle_(compileProgram(device, name_, source_, vertex)) {
  findUniforms();
  findBlocks(GL_UNIFORM_BLOCK, GL_UNIFORM_BUFFER);
  findBlocks(GL_SHADER_STORAGE_BLOCK, GL_SHADER_STORAGE_BUFFER);
  checkGl(fmt::format("preparing pass '{}'", name_));
}

void Program::findUniforms() {
  const GLuint id = handle_.id();
  int units = 0;
  for (int index = 0; index < resourceCount(id, GL_UNIFORM); ++index) {
    int place = resourceProperty(id, GL_UNIFORM, index, GL_LOCATION);
    const std::string name = resourceName(id, GL_UNIFORM, index);
    if (name == "targetSize") targetSizeLocation_ = place;
    const bool inBlock = place < 0;
    if (inBlock || name == "targetSize" || name == "targetImage") continue;

    const InputType* type = findType(resourceProperty(id, GL_UNIFORM, index, GL_TYPE));
    if (type == nullptr || name.back() == ']') {
      fail(ErrorKind::Shader, "pass '{}': the uniform '{}' has a type that cannot be set; put it in a uniform block",
           name_, name);
    }
    if (type->sampler) {
      if (units == kTextureUnits) fail(ErrorKind::Shader, "pass '{}' reads over {} textures; split it", name_, units);
      glProgramUniform1i(id, place, units);
      place = units++;
    }
    inputs_.push_back({name, type->type, place, 0});
  }
}

void Program::findBlocks(unsigned interface, unsigned bufferTarget) {
  const GLuint id = handle_.id();
  const int count = resourceCount(id, interface);
  if (count > kBufferBindings) {
    fail(ErrorKind::Shader, "pass '{}' has over {} blocks of one kind; merge some", name_, kBufferBindings);
  }
  for (int index = 0; index < count; ++index) {
    const bool uniform = interface == GL_UNIFORM_BLOCK;
    (uniform ? glUniformBlockBinding : glShaderStorageBlockBinding)(id, index, index);
    const std::size_t bytes = uniform ? resourceProperty(id, interface, index, GL_BUFFER_DATA_SIZE) : 1;
    inputs_.push_back({resourceName(id, interface, index), bufferTarget, index, bytes});
  }
}

bool Program::uses(std::string_view input) const {
  return std::ranges::find(inputs_, input, &Input::name) != inputs_.end();
}

bool Program::hasStorage() const {
  return std::ranges::find(inputs_, unsigned{GL_SHADER_STORAGE_BUFFER}, &Input::type) != inputs_.end();
}

void Program::bind(std::span<const Argument> arguments, const TextureView& target) const {
  for (const Argument& argument : arguments) {
    // An input that is declared but compiled out is no mistake.
    if (!uses(argument.name) && !source_.mentions(argument.name)) {
      fail(ErrorKind::Shader, "pass '{}' has no input '{}'; check the spelling against its uniforms", name_,
           argument.name);
    }
  }
  glUseProgram(handle_.id());
  if (targetSizeLocation_ >= 0) glUniform2i(targetSizeLocation_, target.size.width, target.size.height);
  for (const Input& input : inputs_) {
    const auto argument = std::ranges::find(arguments, input.name, &Argument::name);
    const char* declared = findType(input.type)->name;
    if (argument == arguments.end()) {
      fail(ErrorKind::Shader, "pass '{}' is missing its input '{}'; give it a {} of that name", name_, input.name,
           declared);
    }
    if (typeName(argument->value) != declared) {
      fail(ErrorKind::Shader, "pass '{}' declares '{}' as {} but was given a {}; change one of the two", name_,
           input.name, declared, typeName(argument->value));
    }
    set(input, argument->value, target);
  }
}

void Program::set(const Input& input, const Argument::Value& value, const TextureView& target) const {
  if (const auto* texture = std::get_if<TextureView>(&value)) {
    if (texture->id == 0) {
      fail(ErrorKind::Shader, "pass '{}': its input '{}' is empty; run the pass that fills it first", name_,
           input.name);
    }
    if (texture->id == target.id) {
      fail(ErrorKind::Shader, "pass '{}' reads its own target as '{}'; ping-pong between two textures instead", name_,
           input.name);
    }
    glBindTextureUnit(input.place, texture->id);
    glBindSampler(input.place, device_->nearestSampler());
  } else if (const auto* range = std::get_if<BufferRange>(&value)) {
    if (range->bytes < input.bytes) {
      fail(ErrorKind::Shader, "pass '{}': the block '{}' takes {} bytes but was given {}; enlarge the buffer", name_,
           input.name, input.bytes, range->bytes);
    }
    glBindBufferRange(input.type, input.place, range->id, static_cast<GLintptr>(range->offset),
                      static_cast<GLsizeiptr>(range->bytes));
  } else if (const auto* four = std::get_if<cv::Vec4i>(&value)) {
    glUniform4iv(input.place, 1, four->val);
  } else if (const auto* two = std::get_if<cv::Point>(&value)) {
    glUniform2i(input.place, two->x, two->y);
  } else if (const auto* real = std::get_if<float>(&value)) {
    glUniform1f(input.place, *real);
  } else if (const auto* whole = std::get_if<int>(&value)) {
    glUniform1i(input.place, *whole);
  } else {
    glUniform1i(input.place, std::get<bool>(value) ? 1 : 0);
  }
}

}  // namespace fragsight::engine
