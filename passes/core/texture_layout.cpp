#include "passes/core/texture_layout.hpp"

#include "engine/format.hpp"
#include "passes/pyramid/pyramid.hpp"

namespace fragsight {

TextureLayout::TextureLayout(const TextureView& texture)
    : texture(texture),
      size(texture.size),
      channels(CV_MAT_CN(engine::traitsOf(texture.format).matType)),
      planes(channels * std::max(texture.layers, 1)),
      colours(channels > 1 && texture.layers == 0),
      white(CV_MAT_DEPTH(engine::traitsOf(texture.format).matType) == CV_8U ? 1 : 0) {}

void TextureLayout::unpack(Packing newPacking, cv::Size planeSize, int planeCount, const char* description) {
  packing = newPacking;
  size = planeSize;
  channels = 1;
  planes = planeCount;
  colours = false;
  white = 0;
  note = description;
}

bool TextureLayout::unpackPyramid(std::string_view name) {
  if (name == "pyramid") {
    unpack(Packing::Pyramid, {size.width * kPixelsPerTexel, size.height}, texture.layers,
           "Every scale of the picture, packed into one atlas.");
  } else if (name == "octaves") {
    unpack(Packing::Octaves, size * 2, texture.layers,
           "The picture and its halvings, in rows of the texture's own length.");
  } else {
    return false;
  }
  colours = texture.layers == 3;
  white = 255;
  return true;
}

}  // namespace fragsight
