#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "passes/common/text.hpp"

namespace fragsight::labels {

/// Without a byte-order mark, and with every kind of line end as '\n'.
std::string readTextFile(const std::filesystem::path& path);

/// Throws if the text has a zero byte, as UTF-16 and binary files do.
void requireText(std::string_view text, const std::filesystem::path& file);

/// With forward slashes, also if it was typed on Windows.
std::filesystem::path portablePath(std::string_view text);

/// Keeps the empty parts.
std::vector<std::string_view> split(std::string_view text, std::string_view separators);

/// To end a message about a name that matched nothing. Empty if the name is plain ASCII.
std::string_view encodingAdvice(std::string_view name);

/// A finite number with a decimal point or comma, and nothing else but spaces around it.
std::optional<double> numberIn(std::string_view text);
/// 1, true, yes or x; or 0, false, no or nothing.
std::optional<bool> flagIn(std::string_view text);

}  // namespace fragsight::labels
