#include "engine/program.hpp"

#include <algorithm>
#include <array>
#include <numeric>

#include "engine/compiler.hpp"
#include "engine/device.hpp"
#include "engine/fail.hpp"
#include "engine/gl.hpp"

namespace fragsight::engine {
namespace {

std::string_view samplerName(const TextureView& texture) {
  constexpr std::array kPlain{"sampler2D", "usampler2D", "isampler2D"};
  constexpr std::array kLayered{"sampler2DArray", "usampler2DArray", "isampler2DArray"};
  return (texture.layers == 0 ? kPlain : kLayered)[static_cast<int>(traitsOf(texture.format).component)];
}

using SampledTextures = std::span<const SampledTexture>;

/// Returns the GLSL type that suits a value, or its first element. Requires that it has one.
std::string_view typeName(const Argument::Value& value) {
  if (const auto* texture = std::get_if<TextureView>(&value)) return samplerName(*texture);
  if (const auto* textures = std::get_if<SampledTextures>(&value)) return samplerName(textures->front().view);
  if (const auto* data = std::get_if<UniformData>(&value)) return data->type->name;
  constexpr std::array kByAlternative{"bool", "int", "float", "ivec2", "ivec4", "", "buffer", "", ""};
  static_assert(kByAlternative.size() == std::variant_size_v<Argument::Value>);
  return kByAlternative[value.index()];
}

int elementCount(const Argument::Value& value) {
  if (const auto* textures = std::get_if<SampledTextures>(&value)) return static_cast<int>(textures->size());
  const auto* data = std::get_if<UniformData>(&value);
  return data != nullptr ? data->count : 1;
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
  findUniforms(vertex != nullptr);
  findBlocks(GL_UNIFORM_BLOCK, GL_UNIFORM_BUFFER);
  findBlocks(GL_SHADER_STORAGE_BLOCK, GL_SHADER_STORAGE_BUFFER);
  checkGl(fmt::format("preparing pass '{}'", name_));
}

void Program::findUniforms(bool fragment) {
  const GLuint id = handle_.id();
  int units = 0;
  int imageUnits = 1;  // The first is the target's.
  for (int index = 0; index < resourceCount(id, GL_UNIFORM); ++index) {
    const int place = resourceProperty(id, GL_UNIFORM, index, GL_LOCATION);
    const std::string name = resourceName(id, GL_UNIFORM, index);
    if (name == "targetSize") targetSizeLocation_ = place;
    const bool inBlock = place < 0;
    if (inBlock || name == "targetSize" || name == "targetImage") continue;

    const UniformType* type = findUniformType(resourceProperty(id, GL_UNIFORM, index, GL_TYPE));
    if (type == nullptr) {
      fail(ErrorKind::Shader,
           "pass '{}': the uniform '{}' has a type that cannot be set; use a bool, int, uint or float, a vector or "
           "matrix of them, or a 2D sampler",
           name_, name);
    }
    Input input{.name = name, .type = type, .place = place};
    if (constexpr std::string_view kFirstElement = "[0]"; name.ends_with(kFirstElement)) {
      input.name.resize(name.size() - kFirstElement.size());
      input.activeLength = resourceProperty(id, GL_UNIFORM, index, GL_ARRAY_SIZE);
      input.length = declaredLength(*device_, source_, fragment, input.name, input.activeLength);
    }
    if (type->kind == UniformKind::Sampler) {
      if (units + input.activeLength > kTextureUnits)
        fail(ErrorKind::Shader, "pass '{}' reads over {} textures; split it", name_, kTextureUnits);
      std::array<GLint, kTextureUnits> ownUnits{};
      std::iota(ownUnits.begin(), ownUnits.end(), units);
      glProgramUniform1iv(id, place, input.activeLength, ownUnits.data());
      input.place = units;
      units += input.activeLength;
    }
    if (type->kind == UniformKind::Image) {
      if (imageUnits == kImageUnits)
        fail(ErrorKind::Shader, "pass '{}' reads over {} images; split it", name_, kImageUnits - 1);
      glProgramUniform1i(id, place, imageUnits);
      input.place = imageUnits++;
    }
    inputs_.push_back(std::move(input));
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
    if (uniform) {
      glUniformBlockBinding(id, index, index);
    } else {
      glShaderStorageBlockBinding(id, index, index);
    }
    const std::size_t bytes = uniform ? resourceProperty(id, interface, index, GL_BUFFER_DATA_SIZE) : 1;
    inputs_.push_back({resourceName(id, interface, index), findUniformType(bufferTarget), index, bytes});
  }
}

bool Program::uses(std::string_view input) const {
  return std::ranges::find(inputs_, input, &Input::name) != inputs_.end();
}

bool Program::hasStorage() const {
  return std::ranges::any_of(inputs_,
                             [](const Input& input) { return input.type->glType == GL_SHADER_STORAGE_BUFFER; });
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
    if (argument == arguments.end()) {
      fail(ErrorKind::Shader, "pass '{}' is missing its input '{}'; give it a {} of that name", name_, input.name,
           input.type->name);
    }
    if (const int count = elementCount(argument->value); count != input.length) {
      fail(ErrorKind::Shader, "pass '{}' declares '{}' with a length of {} but was given {}; change one of the two",
           name_, input.name, input.length, count);
    }
    requireType(input, typeName(argument->value));
    set(input, argument->value, target);
  }
}

void Program::requireType(const Input& input, std::string_view given) const {
  if (given == input.type->name) return;
  fail(ErrorKind::Shader, "pass '{}' declares '{}' as {} but was given a {}; change one of the two", name_, input.name,
       input.type->name, given);
}

void Program::setTexture(const Input& input, int element, const SampledTexture& texture,
                         const TextureView& target) const {
  if (texture.view.id == 0) {
    fail(ErrorKind::Shader, "pass '{}': its input '{}' is empty; run the pass that fills it first", name_, input.name);
  }
  if (texture.view.id == target.id) {
    fail(ErrorKind::Shader, "pass '{}' reads its own target as '{}'; ping-pong between two textures instead", name_,
         input.name);
  }
  if (texture.linear && traitsOf(texture.view.format).component != Component::Float) {
    fail(ErrorKind::Shader, "pass '{}': its input '{}' holds integers, which cannot be filtered; use the nearest texel",
         name_, input.name);
  }
  if (element >= input.activeLength) return;
  if (input.type->kind == UniformKind::Image) {
    return glBindImageTexture(input.place, texture.view.id, 0, texture.view.layers > 0 ? GL_TRUE : GL_FALSE, 0,
                              GL_READ_ONLY, traitsOf(texture.view.format).internalFormat);
  }
  glBindTextureUnit(input.place + element, texture.view.id);
  const unsigned standard = texture.linear ? device_->linearSampler() : device_->nearestSampler();
  glBindSampler(input.place + element, texture.sampler != 0 ? texture.sampler : standard);
}

void Program::set(const Input& input, const Argument::Value& value, const TextureView& target) const {
  if (const auto* texture = std::get_if<TextureView>(&value)) {
    setTexture(input, 0, {*texture}, target);
  } else if (const auto* range = std::get_if<BufferRange>(&value)) {
    if (range->bytes < input.bytes) {
      fail(ErrorKind::Shader, "pass '{}': the block '{}' takes {} bytes but was given {}; enlarge the buffer", name_,
           input.name, input.bytes, range->bytes);
    }
    glBindBufferRange(input.type->glType, input.place, range->id, static_cast<GLintptr>(range->offset),
                      static_cast<GLsizeiptr>(range->bytes));
  } else if (const auto* four = std::get_if<cv::Vec4i>(&value)) {
    glUniform4iv(input.place, 1, four->val);
  } else if (const auto* two = std::get_if<cv::Point>(&value)) {
    glUniform2i(input.place, two->x, two->y);
  } else if (const auto* real = std::get_if<float>(&value)) {
    glUniform1f(input.place, *real);
  } else if (const auto* whole = std::get_if<int>(&value)) {
    glUniform1i(input.place, *whole);
  } else if (const auto* data = std::get_if<UniformData>(&value)) {
    setUniform(input.place, {data->type, input.activeLength, data->components});
  } else if (const auto* textures = std::get_if<SampledTextures>(&value)) {
    for (int element = 0; const SampledTexture& sampled : *textures) {
      requireType(input, samplerName(sampled.view));
      setTexture(input, element++, sampled, target);
    }
  } else {
    glUniform1i(input.place, std::get<bool>(value) ? 1 : 0);
  }
}

}  // namespace fragsight::engine
