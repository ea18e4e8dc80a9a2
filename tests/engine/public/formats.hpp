// The tests in this folder use the engine as a program does, through the public headers alone.
#pragma once

#include <array>
#include <cmath>
#include <utility>

#include "tests/support/support.hpp"

namespace fragsight::test {

/// What GL's specification and fragsight/texture.hpp say of a format.
struct FormatCase {
  Format format;
  std::string name;
  int matType;
  int texelBytes;
  std::string prefix{};  ///< GLSL puts this before `vec4` and `sampler2D`.
};

inline const std::array<FormatCase, 16> kFormatCases{{
    {Format::R8, "R8", CV_8UC1, 1},
    {Format::RG8, "RG8", CV_8UC2, 2},
    {Format::RGB8, "RGB8", CV_8UC3, 3},
    {Format::RGBA8, "RGBA8", CV_8UC4, 4},
    {Format::SRGB8, "SRGB8", CV_8UC3, 3},
    {Format::SRGBA8, "SRGBA8", CV_8UC4, 4},
    {Format::R16, "R16", CV_16UC1, 2},
    {Format::RGBA16F, "RGBA16F", CV_32FC4, 8},
    {Format::R32F, "R32F", CV_32FC1, 4},
    {Format::RG32F, "RG32F", CV_32FC2, 8},
    {Format::RGBA32F, "RGBA32F", CV_32FC4, 16},
    {Format::R16UI, "R16UI", CV_16UC1, 2, "u"},
    {Format::R32UI, "R32UI", CV_32SC1, 4, "u"},
    {Format::RG32UI, "RG32UI", CV_32SC2, 8, "u"},
    {Format::RGBA32UI, "RGBA32UI", CV_32SC4, 16, "u"},
    {Format::RGBA32I, "RGBA32I", CV_32SC4, 16, "i"},
}};

/// Returns seeded texels that the format holds exactly.
inline cv::Mat randomTexels(const FormatCase& format, cv::Size size) {
  cv::Mat texels(size, format.matType);
  cv::Mat bytes(size.height, size.width * static_cast<int>(texels.elemSize()), CV_8U, texels.data);
  cv::RNG(1).fill(bytes, cv::RNG::UNIFORM, 0, 256);
  if (texels.depth() != CV_32F) return texels;
  cv::Mat whole(size, CV_32SC(texels.channels()));
  cv::RNG(1).fill(whole, cv::RNG::UNIFORM, -2000, 2000);
  whole.convertTo(texels, CV_32F, 1.0 / 64);
  return texels;
}

/// Decodes a value from 0 to 1 as the sRGB standard defines.
inline double srgbToLinear(double encoded) {
  return encoded <= 0.04045 ? encoded / 12.92 : std::pow((encoded + 0.055) / 1.055, 2.4);
}

/// Leaves the object in its moved-from state.
template <typename Object>
void moveAway(Object& object) {
  const Object taken = std::move(object);
}

}  // namespace fragsight::test
