#include "engine/texel_copy.hpp"

#include "engine/device.hpp"
#include "engine/gl.hpp"

namespace fragsight::engine {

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

}  // namespace fragsight::engine
