#include "passes/common/text.hpp"

namespace fragsight {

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

}  // namespace fragsight
