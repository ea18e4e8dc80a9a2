#include "toolkit/labels/text.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "engine/fail.hpp"
#include "passes/common/whole_file.hpp"

namespace fragsight::labels {

std::string readTextFile(const std::filesystem::path& path) {
  constexpr int kMaxMegabytes = 1000;
  return withPlainLines(readWholeFile(path, kMaxMegabytes));
}

void requireText(std::string_view text, const std::filesystem::path& file) {
  if (text.find('\0') != std::string_view::npos)
    fail(ErrorKind::File, "{} is UTF-16, a workbook or not text; save it as UTF-8, a table as CSV", file.string());
}

std::filesystem::path portablePath(std::string_view text) {
  std::string path(trimmed(text));
  std::ranges::replace(path, '\\', '/');
  return path;
}

std::vector<std::string_view> split(std::string_view text, std::string_view separators) {
  std::vector<std::string_view> parts;
  for (std::size_t start = 0; start <= text.size();) {
    const std::size_t end = std::min(text.find_first_of(separators, start), text.size());
    parts.push_back(text.substr(start, end - start));
    start = end + 1;
  }
  return parts;
}

std::string_view encodingAdvice(std::string_view name) {
  const bool plain = std::ranges::all_of(name, [](unsigned char byte) { return byte < 0x80; });
  return plain ? "" : "; labels are read as UTF-8, so from a spreadsheet save as CSV UTF-8";
}

std::optional<double> numberIn(std::string_view text) {
  constexpr double kLargest = 1e9;  // So that any of them fits an int.
  std::string digits(trimmed(text));
  if (digits.starts_with('+')) digits.erase(0, 1);
  std::ranges::replace(digits, ',', '.');
  double value = 0;
  const char* end = digits.data() + digits.size();
  const auto [stop, error] = std::from_chars(digits.data(), end, value);
  if (error == std::errc() && stop == end && std::abs(value) <= kLargest) return value;
  return std::nullopt;
}

std::optional<bool> flagIn(std::string_view text) {
  if (const auto number = numberIn(text)) return *number != 0;
  const std::string word = lowerCased(trimmed(text));
  if (word == "true" || word == "yes" || word == "y" || word == "x") return true;
  if (word.empty() || word == "false" || word == "no" || word == "n") return false;
  return std::nullopt;
}

}  // namespace fragsight::labels
