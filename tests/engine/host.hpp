// A host program's side of an adopted context.
#pragma once

#define EGL_NO_X11
#include <EGL/egl.h>
#include <GL/glew.h>

#include <vector>

#include "engine/egl_context.hpp"
#include "tests/support/support.hpp"

namespace fragsight::test {

/// Stands for a program with a GL context of its own.
struct Host {
  Host() { egl.makeCurrent(); }
  engine::EglContext egl{context().info().index};
};

/// Asks GL about every name, so it does not depend on the engine's own accounts.
inline int liveObjects() {
  int count = 0;
  for (GLuint name = 1; name < 2000; ++name) {
    for (const auto isLive :
         {glIsTexture, glIsBuffer, glIsFramebuffer, glIsProgram, glIsShader, glIsQuery, glIsSampler, glIsVertexArray}) {
      count += isLive(name);
    }
  }
  return count;
}

inline GLuint makeTexture(const cv::Mat& pixels, GLenum internalFormat, GLenum format) {
  GLuint texture = 0;
  glGenTextures(1, &texture);
  glBindTexture(GL_TEXTURE_2D, texture);
  glTexImage2D(GL_TEXTURE_2D, 0, static_cast<GLint>(internalFormat), pixels.cols, pixels.rows, 0, format,
               GL_UNSIGNED_BYTE, pixels.data);
  return texture;
}

inline void disturbState() {
  for (const GLenum capability : {GL_BLEND, GL_SCISSOR_TEST, GL_CULL_FACE, GL_RASTERIZER_DISCARD, GL_DEPTH_TEST,
                                  GL_STENCIL_TEST, GL_FRAMEBUFFER_SRGB}) {
    glEnable(capability);
  }
  glBlendFunc(GL_ZERO, GL_ZERO);
  glScissor(0, 0, 1, 1);
  glCullFace(GL_FRONT_AND_BACK);
  glDepthFunc(GL_NEVER);
  glColorMask(GL_FALSE, GL_TRUE, GL_FALSE, GL_TRUE);
  glPolygonMode(GL_FRONT_AND_BACK, GL_LINE);
  glClipControl(GL_UPPER_LEFT, GL_ZERO_TO_ONE);
  glViewport(3, 4, 5, 6);
  makeTexture(picture({8, 8}, 1), GL_R8, GL_RED);
  glActiveTexture(GL_TEXTURE3);
  glPixelStorei(GL_UNPACK_ROW_LENGTH, 999);
  glPixelStorei(GL_PACK_SKIP_ROWS, 2);
  GLuint buffer = 0;
  glCreateBuffers(1, &buffer);
  glNamedBufferStorage(buffer, 1024, nullptr, 0);
  glBindBufferRange(GL_SHADER_STORAGE_BUFFER, 0, buffer, 256, 64);
  glBindBuffer(GL_PIXEL_UNPACK_BUFFER, buffer);
  glBindBuffer(GL_QUERY_BUFFER, buffer);
}

inline std::vector<GLint> stateNow() {
  std::vector<GLint> state;
  const auto room = [&state] { return &*state.insert(state.end(), 4, 0); };
  for (const GLenum name : {GL_BLEND,
                            GL_SCISSOR_TEST,
                            GL_CULL_FACE,
                            GL_RASTERIZER_DISCARD,
                            GL_DITHER,
                            GL_FRAMEBUFFER_SRGB,
                            GL_COLOR_WRITEMASK,
                            GL_POLYGON_MODE,
                            GL_CLIP_ORIGIN,
                            GL_VIEWPORT,
                            GL_ACTIVE_TEXTURE,
                            GL_UNPACK_ROW_LENGTH,
                            GL_UNPACK_ALIGNMENT,
                            GL_PACK_SKIP_ROWS,
                            GL_PIXEL_UNPACK_BUFFER_BINDING,
                            GL_CURRENT_PROGRAM,
                            GL_VERTEX_ARRAY_BINDING,
                            GL_DRAW_FRAMEBUFFER_BINDING,
                            GL_SHADER_STORAGE_BUFFER_BINDING,
                            GL_QUERY_BUFFER_BINDING}) {
    glGetIntegerv(name, room());
  }
  for (const GLenum name : {GL_TEXTURE_BINDING_2D, GL_TEXTURE_BINDING_2D_ARRAY, GL_SAMPLER_BINDING,
                            GL_IMAGE_BINDING_NAME, GL_SHADER_STORAGE_BUFFER_BINDING, GL_SHADER_STORAGE_BUFFER_START}) {
    for (int index = 0; index < 4; ++index) glGetIntegeri_v(name, index, room());
  }
  return state;
}

}  // namespace fragsight::test
