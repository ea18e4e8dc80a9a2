#include "engine/host_state.hpp"

#include "engine/gl.hpp"

namespace fragsight::engine {
namespace {

// The depth and stencil tests are not here: they pass when the framebuffer has no such attachment.
constexpr std::array<GLenum, 14> kSwitches{
    GL_CULL_FACE,          GL_RASTERIZER_DISCARD, GL_COLOR_LOGIC_OP, GL_DITHER,
    GL_FRAMEBUFFER_SRGB,   GL_POLYGON_SMOOTH,     GL_CLIP_DISTANCE0, GL_CLIP_DISTANCE1,
    GL_CLIP_DISTANCE2,     GL_CLIP_DISTANCE3,     GL_CLIP_DISTANCE4, GL_CLIP_DISTANCE5,
    GL_CLIP_DISTANCE0 + 6, GL_CLIP_DISTANCE0 + 7};

/// Those of the current context: a compatibility profile has more ways to lose fragments.
std::vector<GLenum> switchesHere() {
  std::vector<GLenum> switches(kSwitches.begin(), kSwitches.end());
  if ((glInteger(GL_CONTEXT_PROFILE_MASK) & GL_CONTEXT_COMPATIBILITY_PROFILE_BIT) != 0)
    switches.insert(switches.end(), {GL_ALPHA_TEST, GL_POLYGON_STIPPLE});
  return switches;
}

constexpr std::array<GLenum, 14> kPixelStore{
    GL_PACK_ALIGNMENT,    GL_PACK_ROW_LENGTH,     GL_PACK_IMAGE_HEIGHT, GL_PACK_SKIP_ROWS,    GL_PACK_SKIP_PIXELS,
    GL_PACK_SKIP_IMAGES,  GL_PACK_SWAP_BYTES,     GL_UNPACK_ALIGNMENT,  GL_UNPACK_SKIP_ROWS,  GL_UNPACK_SKIP_PIXELS,
    GL_UNPACK_ROW_LENGTH, GL_UNPACK_IMAGE_HEIGHT, GL_UNPACK_SWAP_BYTES, GL_UNPACK_SKIP_IMAGES};

struct BufferTarget {
  GLenum target, binding, start = 0, size = 0;
};

constexpr std::size_t kIndexedTargets = 2;
constexpr std::array<BufferTarget, 5> kBufferTargets{{
    {GL_UNIFORM_BUFFER, GL_UNIFORM_BUFFER_BINDING, GL_UNIFORM_BUFFER_START, GL_UNIFORM_BUFFER_SIZE},
    {GL_SHADER_STORAGE_BUFFER, GL_SHADER_STORAGE_BUFFER_BINDING, GL_SHADER_STORAGE_BUFFER_START,
     GL_SHADER_STORAGE_BUFFER_SIZE},
    {GL_PIXEL_PACK_BUFFER, GL_PIXEL_PACK_BUFFER_BINDING},
    {GL_PIXEL_UNPACK_BUFFER, GL_PIXEL_UNPACK_BUFFER_BINDING},
    {GL_QUERY_BUFFER, GL_QUERY_BUFFER_BINDING},
}};

int indexedInteger(GLenum name, int index) {
  GLint value = 0;
  glGetIntegeri_v(name, index, &value);
  return value;
}

void setEnabled(GLenum capability, bool on) {
  if (on) {
    glEnable(capability);
  } else {
    glDisable(capability);
  }
}

void setIndexed(GLenum capability, int index, bool on) {
  if (on) {
    glEnablei(capability, index);
  } else {
    glDisablei(capability, index);
  }
}

/// The host may have had one of our textures bound, which has since been deleted or its name given to another kind.
GLuint ifAlive(GLuint texture, GLint target = GL_NONE) {
  if (texture == 0 || glIsTexture(texture) != GL_TRUE) return 0;
  GLint actual = target;
  if (target != GL_NONE) glGetTextureParameteriv(texture, GL_TEXTURE_TARGET, &actual);
  return actual == target ? texture : 0;
}

}  // namespace

void applyEngineState() {
  for (const GLenum capability : switchesHere()) glDisable(capability);
  for (const GLenum name : kPixelStore) {
    const bool alignment = name == GL_PACK_ALIGNMENT || name == GL_UNPACK_ALIGNMENT;
    glPixelStorei(name, alignment ? 1 : 0);
  }
  glDisable(GL_BLEND);
  glDisablei(GL_SCISSOR_TEST, 0);
  glColorMask(GL_TRUE, GL_TRUE, GL_TRUE, GL_TRUE);
  glPolygonMode(GL_FRONT_AND_BACK, GL_FILL);
  glClipControl(GL_LOWER_LEFT, GL_NEGATIVE_ONE_TO_ONE);
  // With a buffer bound to one of these, GL takes a pointer for an offset into it.
  for (const GLenum target : {GL_PIXEL_PACK_BUFFER, GL_PIXEL_UNPACK_BUFFER, GL_QUERY_BUFFER}) glBindBuffer(target, 0);
  // The host's last draw may still be reading the texture that the first pass stores into.
  glMemoryBarrier(GL_SHADER_IMAGE_ACCESS_BARRIER_BIT);
}

HostState::HostState()
    : program_(glInteger(GL_CURRENT_PROGRAM)),
      vertexArray_(glInteger(GL_VERTEX_ARRAY_BINDING)),
      drawFramebuffer_(glInteger(GL_DRAW_FRAMEBUFFER_BINDING)),
      activeTexture_(glInteger(GL_ACTIVE_TEXTURE)),
      clipOrigin_(glInteger(GL_CLIP_ORIGIN)),
      clipDepth_(glInteger(GL_CLIP_DEPTH_MODE)),
      scissor_(glIsEnabledi(GL_SCISSOR_TEST, 0) == GL_TRUE),
      drawBuffers_(glInteger(GL_MAX_DRAW_BUFFERS)) {
  glGetIntegerv(GL_POLYGON_MODE, polygonMode_.data());
  glGetFloati_v(GL_VIEWPORT, 0, viewport_.data());
  for (const GLenum capability : switchesHere()) switches_.push_back(glIsEnabled(capability) == GL_TRUE);
  for (const GLenum name : kPixelStore) pixelStore_.push_back(glInteger(name));
  for (const auto& target : kBufferTargets) buffers_.push_back(glInteger(target.binding));
  for (int i = 0; i < std::ssize(drawBuffers_); ++i) {
    drawBuffers_[i].blend = glIsEnabledi(GL_BLEND, i) == GL_TRUE;
    glGetBooleani_v(GL_COLOR_WRITEMASK, i, drawBuffers_[i].mask.data());
  }
  for (int i = 0; i < kTextureUnits; ++i) {
    glActiveTexture(GL_TEXTURE0 + i);
    textures_[i] = {glInteger(GL_TEXTURE_BINDING_2D), glInteger(GL_TEXTURE_BINDING_2D_ARRAY),
                    glInteger(GL_SAMPLER_BINDING)};
  }
  for (int i = 0; i < kImageUnits; ++i) {
    images_[i] = {indexedInteger(GL_IMAGE_BINDING_NAME, i),    indexedInteger(GL_IMAGE_BINDING_LEVEL, i),
                  indexedInteger(GL_IMAGE_BINDING_LAYERED, i), indexedInteger(GL_IMAGE_BINDING_LAYER, i),
                  indexedInteger(GL_IMAGE_BINDING_ACCESS, i),  indexedInteger(GL_IMAGE_BINDING_FORMAT, i)};
  }
  for (std::size_t kind = 0; kind < kIndexedTargets; ++kind) {
    for (int i = 0; i < kBufferBindings; ++i) {
      BufferBinding& block = blocks_[kind][i];
      block.buffer = indexedInteger(kBufferTargets[kind].binding, i);
      glGetInteger64i_v(kBufferTargets[kind].start, i, &block.start);
      glGetInteger64i_v(kBufferTargets[kind].size, i, &block.size);
    }
  }
}

HostState::~HostState() {
  // The host cannot know which of our textures a shader stored into. The passes' own barrier covers its other uses.
  glMemoryBarrier(GL_TEXTURE_UPDATE_BARRIER_BIT);
  glUseProgram(program_);
  glBindVertexArray(vertexArray_);
  glBindFramebuffer(GL_DRAW_FRAMEBUFFER, drawFramebuffer_);
  glClipControl(clipOrigin_, clipDepth_);
  glPolygonMode(GL_FRONT_AND_BACK, polygonMode_[0]);
  glViewportIndexedfv(0, viewport_.data());
  setIndexed(GL_SCISSOR_TEST, 0, scissor_);
  for (std::size_t i = 0; const GLenum capability : switchesHere()) setEnabled(capability, switches_[i++]);
  for (std::size_t i = 0; i < kPixelStore.size(); ++i) glPixelStorei(kPixelStore[i], pixelStore_[i]);
  for (int i = 0; i < std::ssize(drawBuffers_); ++i) {
    const auto& [blend, mask] = drawBuffers_[i];
    setIndexed(GL_BLEND, i, blend);
    glColorMaski(i, mask[0], mask[1], mask[2], mask[3]);
  }
  for (int i = 0; i < kTextureUnits; ++i) {
    glActiveTexture(GL_TEXTURE0 + i);
    glBindTexture(GL_TEXTURE_2D, ifAlive(textures_[i].plain, GL_TEXTURE_2D));
    glBindTexture(GL_TEXTURE_2D_ARRAY, ifAlive(textures_[i].layered, GL_TEXTURE_2D_ARRAY));
    glBindSampler(i, textures_[i].sampler);
  }
  glActiveTexture(activeTexture_);
  for (int i = 0; i < kImageUnits; ++i) {
    const ImageUnit& image = images_[i];
    glBindImageTexture(i, ifAlive(image.texture), image.level, image.layered, image.layer, image.access, image.format);
  }
  for (std::size_t kind = 0; kind < kIndexedTargets; ++kind) {
    for (int i = 0; i < kBufferBindings; ++i) {
      const auto& [buffer, start, size] = blocks_[kind][i];
      if (size == 0) {
        glBindBufferBase(kBufferTargets[kind].target, i, buffer);
      } else {
        glBindBufferRange(kBufferTargets[kind].target, i, buffer, start, size);
      }
    }
  }
  // Last, because binding an indexed point also sets the general one.
  for (std::size_t i = 0; i < kBufferTargets.size(); ++i) glBindBuffer(kBufferTargets[i].target, buffers_[i]);
}

}  // namespace fragsight::engine
