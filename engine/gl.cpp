#include "engine/gl.hpp"

#include "engine/fail.hpp"

namespace fragsight::engine {

int glInteger(GLenum name) {
  GLint value = 0;
  glGetIntegerv(name, &value);
  return value;
}

Handle makeSampler(Device& device, GLint filter, GLint wrap) {
  GLuint id = 0;
  glCreateSamplers(1, &id);
  glSamplerParameteri(id, GL_TEXTURE_MIN_FILTER, filter);
  glSamplerParameteri(id, GL_TEXTURE_MAG_FILTER, filter == GL_NEAREST ? GL_NEAREST : GL_LINEAR);
  for (const GLenum axis : {GL_TEXTURE_WRAP_S, GL_TEXTURE_WRAP_T}) glSamplerParameteri(id, axis, wrap);
  return {device, id, [](Handle::Name name) {
            const auto sampler = static_cast<GLuint>(name);
            glDeleteSamplers(1, &sampler);
          }};
}

void failOutOfMemory(std::string_view action) {
  fail(ErrorKind::OutOfMemory,
       "the device ran out of memory while {}; use a smaller image, or close other programs that use the GPU", action);
}

void failAfterReset() {
  fail(ErrorKind::Device,
       "the GPU was reset, and its work was lost; start again, with a smaller image or less work if a pass ran too "
       "long");
}

void checkGl(std::string_view action) {
  const GLenum error = glGetError();
  if (error == GL_NO_ERROR) return;
  clearGlErrors();
  if (error == GL_CONTEXT_LOST) failAfterReset();
  if (error == GL_OUT_OF_MEMORY) failOutOfMemory(action);
  fail(ErrorKind::Device, "OpenGL error {:#06x} while {}; update the driver, and report it if it stays", error, action);
}

void clearGlErrors() {
  // Bounded, since a lost context reports its error for ever.
  for (int flags = 0; flags < 16 && glGetError() != GL_NO_ERROR; ++flags) {
  }
}

}  // namespace fragsight::engine
