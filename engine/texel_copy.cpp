#include "engine/texel_copy.hpp"

#include "engine/buffer.hpp"
#include "engine/device.hpp"
#include "engine/fail.hpp"
#include "engine/gl.hpp"

namespace fragsight::engine {
namespace {

/// GL copies only from a complete texture, and a host's texture may lack the mipmaps that its filter asks for.
void copyWithoutMipmaps(const TextureView& source, Texture& target) {
  GLint filter = 0;
  glGetTextureParameteriv(source.id, GL_TEXTURE_MIN_FILTER, &filter);
  const bool needsMipmaps = filter != GL_NEAREST && filter != GL_LINEAR;
  if (needsMipmaps) glTextureParameteri(source.id, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
  copyTexels(source, target, {});
  if (needsMipmaps) glTextureParameteri(source.id, GL_TEXTURE_MIN_FILTER, filter);
}

/// GL cannot copy directly from an unsized format, such as GL_SRGB_ALPHA, to a sized one.
void copyThroughBuffer(const TextureView& source, Texture& target) {
  const FormatTraits& traits = traitsOf(source.format);
  const auto [width, height] = source.size;
  const Buffer buffer(target.device(), Buffer::Kind::Device, transferSize({source.format, source.size}));
  target.device().beforeTransfer();
  glBindBuffer(GL_PIXEL_PACK_BUFFER, buffer.id());
  glGetTextureSubImage(source.id, 0, 0, 0, 0, width, height, 1, traits.pixelFormat, traits.pixelType,
                       static_cast<GLsizei>(buffer.size()), nullptr);
  glBindBuffer(GL_PIXEL_PACK_BUFFER, 0);
  glBindBuffer(GL_PIXEL_UNPACK_BUFFER, buffer.id());
  glTextureSubImage2D(target.view().id, 0, 0, 0, width, height, traits.pixelFormat, traits.pixelType, nullptr);
  glBindBuffer(GL_PIXEL_UNPACK_BUFFER, 0);
}

}  // namespace

void clearTexels(Texture& target) {
  const FormatTraits& traits = traitsOf(target.view().format);
  target.device().beforeTransfer();
  glClearTexImage(target.view().id, 0, traits.pixelFormat, traits.pixelType, nullptr);
}

void copyTexels(const TextureView& source, Texture& target, cv::Point corner) {
  target.device().beforeTransfer();
  glCopyImageSubData(source.id, GL_TEXTURE_2D, 0, 0, 0, 0, target.view().id, GL_TEXTURE_2D, 0, corner.x, corner.y, 0,
                     source.size.width, source.size.height, 1);
}

const TextureView& copyAsUnorm(const TextureView& srgb, Texture& target) {
  if (!isSrgb(srgb.format) || srgb.layers != 0)
    fail(ErrorKind::Argument, "texture {} is not a plain 2D sRGB texture", srgb.id);
  target.reshape({withoutSrgb(srgb.format), srgb.size}).setBottomUp(srgb.bottomUp);
  GLint internalFormat = 0;
  glGetTextureLevelParameteriv(srgb.id, 0, GL_TEXTURE_INTERNAL_FORMAT, &internalFormat);
  if (static_cast<GLenum>(internalFormat) == traitsOf(srgb.format).internalFormat) {
    copyWithoutMipmaps(srgb, target);
  } else {
    copyThroughBuffer(srgb, target);
  }
  checkGl("copying an sRGB texture");
  return target.view();
}

}  // namespace fragsight::engine
