#pragma once

#include <opencv2/core/types.hpp>

namespace fragsight {

/// A Format is a texture's internal format, named as in GL. SRGB8 is GL_SRGB8, and SRGBA8 is GL_SRGB8_ALPHA8.
enum class Format {
  R8,
  RGB8,
  RGBA8,
  R32F,
  RG32F,
  RGBA32F,
  R16UI,
  R32UI,
  RG32UI,
  RGBA32UI,
  RGBA32I,
  RG8,
  R16,
  RGBA16F,
  SRGB8,
  SRGBA8
};

/// A TextureView describes a GL texture that someone else owns.
struct TextureView {
  unsigned id = 0;  ///< The id is the texture's GL name.
  cv::Size size;    ///< The size covers the texels in use, from (0, 0). The storage may be larger.
  Format format = Format::RGBA8;
  int layers = 0;         ///< The number of layers is 0 for a GL_TEXTURE_2D, and else a GL_TEXTURE_2D_ARRAY's depth.
  bool bottomUp = false;  ///< This flag says that row 0 is the bottom of the picture, as in most rendered scenes.
};

}  // namespace fragsight
