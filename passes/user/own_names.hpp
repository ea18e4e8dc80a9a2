#pragma once

#include "engine/source_lines.hpp"

// A pass shares its shader with an executor. This keeps their names apart, so that a file which compiles under one
// executor does so under the other, whatever names they come to use.
namespace fragsight::user {

/// With a prefix on each word that an executor defines for itself.
std::string inShader(std::string_view code);
/// The reverse, for a compiler's message.
std::string asTyped(std::string message);

/// Every line as `inShader` gives it, and then the end of every macro that they define.
engine::SourceLines keptApart(engine::SourceLines lines);

}  // namespace fragsight::user
