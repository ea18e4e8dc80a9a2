#include "engine/texture.hpp"

#include <algorithm>
#include <bit>
#include <vector>

#include "engine/device.hpp"
#include "engine/fail.hpp"
#include "engine/gl.hpp"

namespace fragsight::engine {
namespace {

void deleteTexture(Handle::Name name) {
  const auto id = static_cast<GLuint>(name);
  glDeleteTextures(1, &id);
}

void deleteFramebuffer(Handle::Name name) {
  const auto id = static_cast<GLuint>(name);
  glDeleteFramebuffers(1, &id);
}

int levelParameter(unsigned texture, GLenum name) {
  GLint value = 0;
  glGetTextureLevelParameteriv(texture, 0, name, &value);
  return value;
}

TextureView describeStorage(unsigned id) {
  if (glIsTexture(id) != GL_TRUE) {
    fail(ErrorKind::Argument, "{} is not a texture in this context; make it in the context that fragsight uses", id);
  }
  GLint target = 0;
  glGetTextureParameteriv(id, GL_TEXTURE_TARGET, &target);
  if (target != GL_TEXTURE_2D && target != GL_TEXTURE_2D_ARRAY) {
    fail(ErrorKind::Argument, "texture {} is not a GL_TEXTURE_2D; copy it into one", id);
  }
  GLint base = 0;
  glGetTextureParameteriv(id, GL_TEXTURE_BASE_LEVEL, &base);
  if (base != 0)
    fail(ErrorKind::Argument, "texture {} starts at level {}; set its GL_TEXTURE_BASE_LEVEL to 0", id, base);
  const cv::Size size(levelParameter(id, GL_TEXTURE_WIDTH), levelParameter(id, GL_TEXTURE_HEIGHT));
  if (size.empty()) fail(ErrorKind::Argument, "texture {} has no storage; give it an image first", id);
  const int internalFormat = levelParameter(id, GL_TEXTURE_INTERNAL_FORMAT);
  const auto format = formatOf(internalFormat);
  if (!format) {
    fail(ErrorKind::Argument, "texture {} has the internal format {:#x}; copy it into a GL_R8 or GL_RGBA8 one", id,
         internalFormat);
  }
  const int layers = target == GL_TEXTURE_2D ? 0 : levelParameter(id, GL_TEXTURE_DEPTH);
  return {.id = id, .size = size, .format = *format, .layers = layers};
}

std::size_t texelCount(const TextureShape& shape) {
  return static_cast<std::size_t>(shape.size.width) * shape.size.height * std::max(shape.layers, 1);
}

Handle makeUnormView(Device& device, GLuint texture, int layers) {
  GLuint id = 0;
  glGenTextures(1, &id);  // A view needs a name that has no target yet.
  glTextureView(id, layers == 0 ? GL_TEXTURE_2D : GL_TEXTURE_2D_ARRAY, texture, GL_RGBA8, 0, 1, 0, std::max(layers, 1));
  return {device, id, deleteTexture};
}

}  // namespace

std::size_t byteSize(const TextureShape& shape) { return texelCount(shape) * traitsOf(shape.format).texelBytes; }

std::size_t transferSize(const TextureShape& shape) {
  return texelCount(shape) * CV_ELEM_SIZE(traitsOf(shape.format).matType);
}

Framebuffer::Framebuffer(Device& device, const TextureView& target) {
  GLuint id = 0;
  glCreateFramebuffers(1, &id);
  handle_ = Handle(device, id, deleteFramebuffer);
  std::vector<GLenum> attachments{GL_COLOR_ATTACHMENT0};
  if (target.layers == 0) glNamedFramebufferTexture(id, GL_COLOR_ATTACHMENT0, target.id, 0);
  for (int layer = 0; layer < std::min(target.layers, device.limits().drawBuffers); ++layer) {
    if (layer > 0) attachments.push_back(GL_COLOR_ATTACHMENT0 + layer);
    glNamedFramebufferTextureLayer(id, attachments.back(), target.id, 0, layer);
  }
  glNamedFramebufferDrawBuffers(id, static_cast<GLsizei>(attachments.size()), attachments.data());
  checkGl("making a framebuffer");
  if (glCheckNamedFramebufferStatus(id, GL_DRAW_FRAMEBUFFER) != GL_FRAMEBUFFER_COMPLETE) {
    fail(ErrorKind::Device, "this device cannot draw into {} textures; use the compute executor",
         traitsOf(target.format).name);
  }
}

Texture& Texture::reshape(const TextureShape& shape) {
  const DeviceLimits& limits = device_->limits();
  const auto [width, height] = shape.size;
  if (shape.size.empty() || std::max(width, height) > limits.textureSize) {
    fail(ErrorKind::Argument, "a texture of {}x{} cannot be made; on this device a side is from 1 to {}", width, height,
         limits.textureSize);
  }
  requireRange("a texture's number of layers", shape.layers, 0, limits.textureLayers);

  const bool sameKind = handle_ && shape.format == view_.format && shape.layers == view_.layers && shape.fit == fit_ &&
                        (fit_ == Fit::Roomy || shape.size == capacity_);
  if (!sameKind || width > capacity_.width || height > capacity_.height) {
    TextureShape storage = shape;
    const cv::Size grown(std::max(width, capacity_.width), std::max(height, capacity_.height));
    // Covering both shapes spares allocations, unless one was a wide strip and the other a tall one.
    if (sameKind && grown.area() / 2 <= std::max(shape.size.area(), capacity_.area())) storage.size = grown;

    *this = Texture(*device_);
    const std::string action =
        fmt::format("allocating a {}x{} texture of {} MB", width, height, byteSize(storage) / 1'000'000);
    device_->requireRoom(byteSize(storage), action);
    GLuint id = 0;
    glCreateTextures(shape.layers == 0 ? GL_TEXTURE_2D : GL_TEXTURE_2D_ARRAY, 1, &id);
    Handle handle(*device_, id, deleteTexture, byteSize(storage));
    const GLenum format = traitsOf(shape.format).internalFormat;
    if (shape.layers == 0) {
      const auto levels = static_cast<int>(std::bit_width(static_cast<unsigned>(std::max(width, height))));
      glTextureStorage2D(id, shape.fit == Fit::Mipmapped ? levels : 1, format, storage.size.width, storage.size.height);
    } else {
      glTextureStorage3D(id, 1, format, storage.size.width, storage.size.height, shape.layers);
    }
    // An integer texture with the default filters is incomplete, and image stores to it are dropped.
    glTextureParameteri(id, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
    glTextureParameteri(id, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
    checkGl(action);
    if (shape.format == Format::SRGBA8) unormView_ = makeUnormView(*device_, id, shape.layers);
    handle_ = std::move(handle);
    capacity_ = storage.size;
    fit_ = shape.fit;
  }
  view_ = {.id = handle_.id(), .size = shape.size, .format = shape.format, .layers = shape.layers};
  return *this;
}

void Texture::assign(Format format, const cv::Mat& texels) {
  const FormatTraits& traits = traitsOf(format);
  if (texels.type() != traits.matType || !texels.isContinuous()) {
    fail(ErrorKind::Argument, "a {} texture is filled from a continuous matrix of the same type", traits.name);
  }
  reshape({format, texels.size()});
  device_->beforeTransfer();
  glTextureSubImage2D(view_.id, 0, 0, 0, texels.cols, texels.rows, traits.pixelFormat, traits.pixelType, texels.data);
}

void Texture::makeMipmaps() {
  if (fit_ != Fit::Mipmapped) return;
  device_->beforeTransfer();
  glGenerateTextureMipmap(view_.id);
}

const Framebuffer& Texture::framebuffer() {
  if (framebuffer_.id() == 0) {
    TextureView target = view_;
    target.id = targetId();
    framebuffer_ = Framebuffer(*device_, target);
  }
  return framebuffer_;
}

TextureView describeTexture(unsigned id) {
  const TextureView view = describeStorage(id);
  if (view.layers != 0) fail(ErrorKind::Argument, "texture {} is an array; copy a layer into a GL_TEXTURE_2D", id);
  return view;
}

void checkView(const TextureView& view) {
  const TextureView storage = describeStorage(view.id);
  if (view.size.empty() || view.size.width > storage.size.width || view.size.height > storage.size.height ||
      view.format != storage.format || view.layers != storage.layers) {
    fail(ErrorKind::Argument, "the view does not match texture {}, which is {}x{} {}; get it from Context::wrap()",
         view.id, storage.size.width, storage.size.height, traitsOf(storage.format).name);
  }
}

}  // namespace fragsight::engine
