#pragma once

#include <GL/glew.h>

#include <string_view>

#include "engine/format.hpp"
#include "engine/handle.hpp"

namespace fragsight::engine {

int glInteger(GLenum name);

/// `filter` is the one for minifying. Magnifying is linear unless that is GL_NEAREST.
Handle makeSampler(Device& device, GLint filter, GLint wrap);

/// Throws if GL has recorded an error. `action` completes "while ...".
void checkGl(std::string_view action);
void clearGlErrors();
[[noreturn]] void failOutOfMemory(std::string_view action);
[[noreturn]] void failAfterReset();

}  // namespace fragsight::engine
