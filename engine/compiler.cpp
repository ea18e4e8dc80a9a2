#include "engine/compiler.hpp"

#include <cstdlib>
#include <filesystem>
#include <fstream>

#include "engine/fail.hpp"
#include "engine/gl.hpp"

namespace fragsight::engine {
namespace {

struct ShaderKind {
  GLenum type;
  const char* extension;
};

std::string infoLog(GLuint object, PFNGLGETSHADERINFOLOGPROC get) {
  std::string log(4096, '\0');  // Later messages are mostly echoes of the first.
  GLsizei length = 0;
  get(object, static_cast<GLsizei>(log.size()), &length, log.data());
  log.resize(length);
  return log;
}

void dump(const std::string& name, const ShaderSource& source, ShaderKind kind) {
  const char* folder = std::getenv("FRAGSIGHT_DUMP_SHADERS");
  if (folder == nullptr) return;
  const auto file = fmt::format("{}-{:x}.{}", name, std::hash<std::string>()(source.text()), kind.extension);
  if (!(std::ofstream(std::filesystem::path(folder) / file) << source.text())) {
    fail(ErrorKind::File, "cannot write shaders to {}; make that folder, or unset FRAGSIGHT_DUMP_SHADERS", folder);
  }
}

Handle makeShader(Device& device, GLenum type, const std::string& source) {
  Handle shader(device, glCreateShader(type), [](Handle::Name id) { glDeleteShader(static_cast<GLuint>(id)); });
  const char* text = source.c_str();
  glShaderSource(shader.id(), 1, &text, nullptr);
  glCompileShader(shader.id());
  return shader;
}

bool isCompiled(const Handle& shader) {
  GLint compiled = GL_FALSE;
  glGetShaderiv(shader.id(), GL_COMPILE_STATUS, &compiled);
  return compiled == GL_TRUE;
}

Handle compileShader(Device& device, const std::string& name, const ShaderSource& source, ShaderKind kind) {
  Handle shader = makeShader(device, kind.type, source.text());
  if (!isCompiled(shader)) {
    fail(ErrorKind::Shader, "pass '{}' does not compile:{}", name,
         source.explain(infoLog(shader.id(), glGetShaderInfoLog)));
  }
  dump(name, source, kind);
  return shader;
}

}  // namespace

Handle compileProgram(Device& device, const std::string& name, const ShaderSource& source, const ShaderSource* vertex) {
  std::vector<Handle> shaders;
  if (vertex != nullptr) {
    shaders.push_back(compileShader(device, name, *vertex, {GL_VERTEX_SHADER, "vert"}));
    shaders.push_back(compileShader(device, name, source, {GL_FRAGMENT_SHADER, "frag"}));
  } else {
    shaders.push_back(compileShader(device, name, source, {GL_COMPUTE_SHADER, "comp"}));
  }
  Handle program(device, glCreateProgram(), [](Handle::Name id) { glDeleteProgram(static_cast<GLuint>(id)); });
  for (const Handle& shader : shaders) glAttachShader(program.id(), shader.id());
  glLinkProgram(program.id());
  for (const Handle& shader : shaders) glDetachShader(program.id(), shader.id());
  GLint linked = GL_FALSE;
  glGetProgramiv(program.id(), GL_LINK_STATUS, &linked);
  if (linked != GL_TRUE) {
    fail(ErrorKind::Shader, "pass '{}' does not link:{}", name,
         source.explain(infoLog(program.id(), glGetProgramInfoLog)));
  }
  return program;
}

int declaredLength(Device& device, const ShaderSource& source, bool fragment, const std::string& array,
                   int activeLength) {
  // The length may be any constant expression, so the compiler is asked: an array of -1 elements does not compile.
  const auto isAtMost = [&](int length) {
    const auto probe =
        fmt::format("{}float fragsightProbe[{}.length() <= {} ? 1 : -1];\n", source.text(), array, length);
    return isCompiled(makeShader(device, fragment ? GL_FRAGMENT_SHADER : GL_COMPUTE_SHADER, probe));
  };
  if (isAtMost(activeLength)) return activeLength;
  int tooShort = activeLength;
  int longEnough = 1 << 16;
  if (!isAtMost(longEnough)) return activeLength;  // The array was declared without a length.
  while (longEnough - tooShort > 1) {
    const int middle = (tooShort + longEnough) / 2;
    if (isAtMost(middle)) {
      longEnough = middle;
    } else {
      tooShort = middle;
    }
  }
  return longEnough;
}

}  // namespace fragsight::engine
