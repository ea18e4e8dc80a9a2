#include "passes/common/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <sstream>

namespace fragsight {
namespace {

bool isAscii(unsigned char byte) { return byte < 0x80; }

bool isUtf8(const std::string& text) {
  using Handler = nlohmann::json::error_handler_t;
  const nlohmann::json value = text;
  return value.dump(-1, ' ', false, Handler::ignore) == value.dump(-1, ' ', false, Handler::replace);
}

}  // namespace

std::string_view withoutByteOrderMark(std::string_view bytes) {
  return bytes.substr(bytes.starts_with("\xEF\xBB\xBF") ? 3 : 0);
}

std::string withPlainLines(std::string_view bytes) {
  std::string text;
  text.reserve(bytes.size());
  for (char last = 0; const char character : withoutByteOrderMark(bytes)) {
    if (character != '\n' || last != '\r') text += character == '\r' ? '\n' : character;
    last = character;
  }
  return text;
}

std::string_view trimmed(std::string_view text) {
  for (std::size_t length = 0; length != text.size();) {
    length = text.size();
    for (const std::string_view space : {" ", "\t", "\n", "\r", "\xC2\xA0"}) {
      while (text.starts_with(space)) text.remove_prefix(space.size());
      while (text.ends_with(space)) text.remove_suffix(space.size());
    }
  }
  return text;
}

std::string lowerCased(std::string_view text) {
  std::string result(text);
  for (char& letter : result) letter = lowerCased(letter);
  return result;
}

std::string asText(const std::string& name) {
  if (std::ranges::all_of(name, isAscii) || isUtf8(name)) return name;
  std::string text;
  for (const unsigned char byte : name) text += isAscii(byte) ? std::string(1, byte) : fmt::format("\\x{:02X}", byte);
  return text;
}

std::optional<std::vector<float>> numbersTyped(std::string text) {
  std::ranges::replace_if(
      text, [](char letter) { return std::string_view(",;[]()").find(letter) != std::string_view::npos; }, ' ');
  std::istringstream words(text + ' ');
  std::vector<float> numbers;
  for (float number = 0; words >> number;) numbers.push_back(number);
  return words.eof() ? std::optional(numbers) : std::nullopt;
}

std::string counted(std::size_t count, std::string_view noun) {
  const char* plural = noun.ends_with('x') ? "es" : "s";
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : plural);
}

std::string comparableName(std::string_view name) {
  std::string plain = lowerCased(trimmed(name));
  std::ranges::replace_if(
      plain, [](char letter) { return letter == '_' || letter == '-'; }, ' ');
  return plain;
}

std::string asFileName(std::string name) {
  constexpr std::size_t kMaxLength = 100;
  const auto isOdd = [](char letter) {
    return std::string_view("abcdefghijklmnopqrstuvwxyz0123456789.+-").find(lowerCased(letter)) ==
           std::string_view::npos;
  };
  std::ranges::replace_if(name, isOdd, '_');
  return name.substr(name.size() - std::min(name.size(), kMaxLength));
}

}  // namespace fragsight
