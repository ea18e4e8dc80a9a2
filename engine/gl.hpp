#pragma once

#include <GL/glew.h>

#include <string_view>

#include "engine/format.hpp"

namespace fragsight::engine {

int glInteger(GLenum name);

/// Throws if GL has recorded an error. `action` completes "while ...".
void checkGl(std::string_view action);
void clearGlErrors();
[[noreturn]] void failOutOfMemory(std::string_view action);
[[noreturn]] void failAfterReset();

}  // namespace fragsight::engine
