#pragma once

#include <optional>
#include <string_view>

namespace fragsight::viewer {

/// "font.ttf", or a shader by its path from this folder.
std::optional<std::string_view> embeddedFile(std::string_view path);

}  // namespace fragsight::viewer
