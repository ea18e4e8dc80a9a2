#pragma once

#include <optional>
#include <string_view>

namespace fragsight::engine {

/// A shader or model compiled into the library, by its path from the project's root. See cmake/embed.cmake.
std::optional<std::string_view> embeddedFile(std::string_view path);

}  // namespace fragsight::engine
