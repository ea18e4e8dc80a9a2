#include "engine/gl.hpp"

#include <opencv2/core/hal/interface.h>

#include <algorithm>
#include <array>

#include "engine/fail.hpp"

namespace fragsight::engine {
namespace {

constexpr std::array<FormatTraits, 11> kFormats{{
    {Format::R8, "r8", GL_R8, GL_RED, GL_UNSIGNED_BYTE, Component::Float, CV_8UC1},
    {Format::RGB8, "rgb8", GL_RGB8, GL_RGB, GL_UNSIGNED_BYTE, Component::Float, CV_8UC3},
    {Format::RGBA8, "rgba8", GL_RGBA8, GL_RGBA, GL_UNSIGNED_BYTE, Component::Float, CV_8UC4},
    {Format::R32F, "r32f", GL_R32F, GL_RED, GL_FLOAT, Component::Float, CV_32FC1},
    {Format::RG32F, "rg32f", GL_RG32F, GL_RG, GL_FLOAT, Component::Float, CV_32FC2},
    {Format::RGBA32F, "rgba32f", GL_RGBA32F, GL_RGBA, GL_FLOAT, Component::Float, CV_32FC4},
    {Format::R16UI, "r16ui", GL_R16UI, GL_RED_INTEGER, GL_UNSIGNED_SHORT, Component::Unsigned, CV_16UC1},
    {Format::R32UI, "r32ui", GL_R32UI, GL_RED_INTEGER, GL_UNSIGNED_INT, Component::Unsigned, CV_32SC1},
    {Format::RG32UI, "rg32ui", GL_RG32UI, GL_RG_INTEGER, GL_UNSIGNED_INT, Component::Unsigned, CV_32SC2},
    {Format::RGBA32UI, "rgba32ui", GL_RGBA32UI, GL_RGBA_INTEGER, GL_UNSIGNED_INT, Component::Unsigned, CV_32SC4},
    {Format::RGBA32I, "rgba32i", GL_RGBA32I, GL_RGBA_INTEGER, GL_INT, Component::Signed, CV_32SC4},
}};

}  // namespace

const FormatTraits& traitsOf(Format format) {
  const auto* found = std::ranges::find(kFormats, format, &FormatTraits::format);
  if (found == kFormats.end()) fail(ErrorKind::Argument, "{} is not a texture format", static_cast<int>(format));
  return *found;
}

std::optional<Format> formatOf(GLenum internalFormat) {
  if (internalFormat == GL_RED) return Format::R8;
  if (internalFormat == GL_RGB) return Format::RGB8;
  if (internalFormat == GL_RGBA) return Format::RGBA8;
  const auto* found = std::ranges::find(kFormats, internalFormat, &FormatTraits::internalFormat);
  return found == kFormats.end() ? std::nullopt : std::optional(found->format);
}

const char* typePrefix(Component component) {
  if (component == Component::Float) return "";
  return component == Component::Unsigned ? "u" : "i";
}

int glInteger(GLenum name) {
  GLint value = 0;
  glGetIntegerv(name, &value);
  return value;
}

void failOutOfMemory(std::string_view action) {
  fail(ErrorKind::OutOfMemory,
       "the device ran out of memory while {}; use a smaller image, or close other programs that use the GPU", action);
}

void checkGl(std::string_view action) {
  const GLenum error = glGetError();
  if (error == GL_NO_ERROR) return;
  clearGlErrors();
  if (error == GL_OUT_OF_MEMORY) failOutOfMemory(action);
  fail(ErrorKind::Device, "OpenGL error {:#06x} while {}; update the driver, and report it if it stays", error, action);
}

void clearGlErrors() {
  // Bounded, since a lost context reports its error for ever.
  for (int flags = 0; flags < 16 && glGetError() != GL_NO_ERROR; ++flags) {
  }
}

}  // namespace fragsight::engine
