#pragma once

#include <optional>

#include <fragsight/texture_view.hpp>

namespace fragsight::engine {

enum class Component { Float, Unsigned, Signed };

/// What a texture format is called in GLSL, in GL and in OpenCV.
struct FormatTraits {
  Format format;
  const char* name;  ///< This is also the name of its GLSL image layout, if it has one.
  unsigned internalFormat;
  unsigned pixelFormat;
  unsigned pixelType;
  Component component;
  int matType;     ///< Uploads and read-backs use this type of matrix.
  int texelBytes;  ///< A texel takes this much on the device, which may be less than in the matrix.
};

const FormatTraits& traitsOf(Format format);
std::optional<Format> formatOf(unsigned internalFormat);

constexpr bool isSrgb(Format format) { return format == Format::SRGB8 || format == Format::SRGBA8; }

/// Returns the format that has the same bytes and that shaders read without decoding them.
constexpr Format withoutSrgb(Format format) {
  if (format == Format::SRGB8) return Format::RGB8;
  return format == Format::SRGBA8 ? Format::RGBA8 : format;
}

/// What GLSL puts before `vec4`, `sampler2D` and `image2D`.
const char* typePrefix(Component component);

}  // namespace fragsight::engine
