#pragma once

#include <GL/glew.h>

#include <optional>
#include <string_view>

#include <fragsight/texture_view.hpp>

namespace fragsight::engine {

enum class Component { Float, Unsigned, Signed };

struct FormatTraits {
  Format format;
  const char* name;  ///< As GLSL's image layouts spell it.
  GLenum internalFormat;
  GLenum pixelFormat;
  GLenum pixelType;
  Component component;
  int matType;
};

const FormatTraits& traitsOf(Format format);
std::optional<Format> formatOf(GLenum internalFormat);

/// What GLSL puts before `vec4`, `sampler2D` and `image2D`.
const char* typePrefix(Component component);

int glInteger(GLenum name);

/// Throws if GL has recorded an error. `action` completes "while ...".
void checkGl(std::string_view action);
void clearGlErrors();
[[noreturn]] void failOutOfMemory(std::string_view action);

}  // namespace fragsight::engine
