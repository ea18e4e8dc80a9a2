#include "engine/format.hpp"

#include <GL/glew.h>

#include <opencv2/core/hal/interface.h>
#include <algorithm>
#include <array>

#include "engine/fail.hpp"

namespace fragsight::engine {
namespace {

constexpr std::array<FormatTraits, 16> kFormats{{
    {Format::R8, "r8", GL_R8, GL_RED, GL_UNSIGNED_BYTE, Component::Float, CV_8UC1, 1},
    {Format::RGB8, "rgb8", GL_RGB8, GL_RGB, GL_UNSIGNED_BYTE, Component::Float, CV_8UC3, 3},
    {Format::RGBA8, "rgba8", GL_RGBA8, GL_RGBA, GL_UNSIGNED_BYTE, Component::Float, CV_8UC4, 4},
    {Format::R32F, "r32f", GL_R32F, GL_RED, GL_FLOAT, Component::Float, CV_32FC1, 4},
    {Format::RG32F, "rg32f", GL_RG32F, GL_RG, GL_FLOAT, Component::Float, CV_32FC2, 8},
    {Format::RGBA32F, "rgba32f", GL_RGBA32F, GL_RGBA, GL_FLOAT, Component::Float, CV_32FC4, 16},
    {Format::R16UI, "r16ui", GL_R16UI, GL_RED_INTEGER, GL_UNSIGNED_SHORT, Component::Unsigned, CV_16UC1, 2},
    {Format::R32UI, "r32ui", GL_R32UI, GL_RED_INTEGER, GL_UNSIGNED_INT, Component::Unsigned, CV_32SC1, 4},
    {Format::RG32UI, "rg32ui", GL_RG32UI, GL_RG_INTEGER, GL_UNSIGNED_INT, Component::Unsigned, CV_32SC2, 8},
    {Format::RGBA32UI, "rgba32ui", GL_RGBA32UI, GL_RGBA_INTEGER, GL_UNSIGNED_INT, Component::Unsigned, CV_32SC4, 16},
    {Format::RGBA32I, "rgba32i", GL_RGBA32I, GL_RGBA_INTEGER, GL_INT, Component::Signed, CV_32SC4, 16},
    {Format::RG8, "rg8", GL_RG8, GL_RG, GL_UNSIGNED_BYTE, Component::Float, CV_8UC2, 2},
    {Format::R16, "r16", GL_R16, GL_RED, GL_UNSIGNED_SHORT, Component::Float, CV_16UC1, 2},
    {Format::RGBA16F, "rgba16f", GL_RGBA16F, GL_RGBA, GL_FLOAT, Component::Float, CV_32FC4, 8},
    {Format::SRGB8, "srgb8", GL_SRGB8, GL_RGB, GL_UNSIGNED_BYTE, Component::Float, CV_8UC3, 3},
    {Format::SRGBA8, "srgba8", GL_SRGB8_ALPHA8, GL_RGBA, GL_UNSIGNED_BYTE, Component::Float, CV_8UC4, 4},
}};

}  // namespace

const FormatTraits& traitsOf(Format format) {
  const auto* found = std::ranges::find(kFormats, format, &FormatTraits::format);
  if (found == kFormats.end()) fail(ErrorKind::Argument, "{} is not a texture format", static_cast<int>(format));
  return *found;
}

std::optional<Format> formatOf(unsigned internalFormat) {
  if (internalFormat == GL_RED) return Format::R8;
  if (internalFormat == GL_RG) return Format::RG8;
  if (internalFormat == GL_RGB) return Format::RGB8;
  if (internalFormat == GL_RGBA) return Format::RGBA8;
  if (internalFormat == GL_SRGB) return Format::SRGB8;
  if (internalFormat == GL_SRGB_ALPHA) return Format::SRGBA8;
  const auto* found = std::ranges::find(kFormats, internalFormat, &FormatTraits::internalFormat);
  return found == kFormats.end() ? std::nullopt : std::optional(found->format);
}

const char* typePrefix(Component component) {
  if (component == Component::Float) return "";
  return component == Component::Unsigned ? "u" : "i";
}

}  // namespace fragsight::engine
