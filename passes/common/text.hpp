#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

// For the files that people type.
namespace fragsight {

std::string_view withoutByteOrderMark(std::string_view bytes);
/// Without that mark, and with every kind of line end as '\n'.
std::string withPlainLines(std::string_view bytes);

/// Without spaces, of the no-break kind too, at either end.
std::string_view trimmed(std::string_view text);

/// These change only ASCII, whatever the locale.
constexpr char lowerCased(char letter) {
  return letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
}
std::string lowerCased(std::string_view text);

/// Numbers with commas, semicolons, spaces or brackets between them. It is empty if the text holds anything else.
std::optional<std::vector<float>> numbersTyped(std::string text);

/// "1 image", "2 images", "2 boxes".
std::string counted(std::size_t count, std::string_view noun);

/// A class's name as it is compared: trimmed, in lower case, and with spaces for underscores and hyphens.
std::string comparableName(std::string_view name);

/// A file's name as UTF-8. In one that is not, each byte outside ASCII is spelt \xNN, so that names stay distinct.
std::string asText(const std::string& name);

/// A tensor's name as a short part of a file's, with an underscore for each slash, colon and the like.
std::string asFileName(std::string name);

}  // namespace fragsight
