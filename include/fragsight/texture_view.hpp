#pragma once

#include <opencv2/core/types.hpp>

namespace fragsight {

enum class Format { R8, RGB8, RGBA8, R32F, RG32F, RGBA32F, R16UI, R32UI, RG32UI, RGBA32UI, RGBA32I };

/// A GL texture that someone else owns.
struct TextureView {
  unsigned id = 0;  ///< The GL name.
  cv::Size size;    ///< The texels in use, from (0, 0). The storage may be larger.
  Format format = Format::RGBA8;
  int layers = 0;         ///< 0 for a GL_TEXTURE_2D, else the depth of a GL_TEXTURE_2D_ARRAY.
  bool bottomUp = false;  ///< Row 0 is the bottom of the picture, as in most rendered scenes.
};

}  // namespace fragsight
