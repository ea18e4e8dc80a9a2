#include "toolkit/labels/label_studio.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>

#include "toolkit/labels/text.hpp"

namespace fragsight::labels {
namespace {

std::size_t startOfName(std::string_view path) { return path.find_last_of("/\\") + 1; }

bool isDigits(std::string_view text) {
  return !text.empty() && text.find_first_not_of("0123456789") == std::string_view::npos;
}

/// People start their own names with a day, as in 20240131-yard.jpg.
bool isDate(std::string_view digits) {
  if (digits.size() != 8 || !isDigits(digits) || !(digits.starts_with("19") || digits.starts_with("20"))) return false;
  const std::string_view month = digits.substr(4, 2);
  const std::string_view day = digits.substr(6);
  return month >= "01" && month <= "12" && day >= "01" && day <= "31";
}

/// With the mark after it, or 0.
std::size_t hashLength(std::string_view name) {
  const std::size_t digits = name.find_first_not_of("0123456789abcdefABCDEF");
  if ((digits != 8 && digits != 32) || isDate(name.substr(0, digits))) return 0;
  if (name.substr(digits).starts_with("__")) return digits + 2;
  return name[digits] == '-' ? digits + 1 : 0;
}

}  // namespace

std::string pathInAddress(std::string_view name) {
  constexpr std::string_view kLocalFile = "?d=";
  if (const std::size_t query = name.find(kLocalFile); query != std::string_view::npos)
    return percentDecoded(name.substr(query + kLocalFile.size()));
  if (const std::size_t scheme = name.find("://"); scheme != std::string_view::npos && scheme > 1) {
    name = name.substr(0, name.find('?'));
    name.remove_prefix(std::min(name.find('/', scheme + 3), name.size()));
  }
  // The folder of uploads has one for each project, by its number.
  const std::vector<std::string_view> parts = split(name, "/\\");
  auto folder = std::next(parts.rbegin());
  if (folder != parts.rend() && isDigits(*folder)) ++folder;
  const bool uploaded = folder != parts.rend() && *folder == "upload" && hashLength(parts.back()) > 0;
  return std::string(uploaded ? parts.back() : name);
}

std::string percentDecoded(std::string_view text) {
  std::string decoded;
  for (std::size_t at = 0; at < text.size(); ++at) {
    unsigned char byte = 0;
    const char* digits = text.data() + at + 1;
    const bool escape =
        text[at] == '%' && at + 2 < text.size() && std::from_chars(digits, digits + 2, byte, 16).ptr == digits + 2;
    decoded += escape ? static_cast<char>(byte) : text[at];
    if (escape) at += 2;
  }
  return decoded;
}

std::string withoutHash(std::string_view path) {
  const std::size_t start = startOfName(path);
  return std::string(path).erase(start, hashLength(path.substr(start)));
}

std::string asUploaded(std::string_view path) {
  const std::size_t start = startOfName(path);
  std::string uploaded(path.substr(0, start));
  for (const unsigned char byte : path.substr(start)) {
    const bool kept = byte >= 0x80 || std::isalnum(byte) != 0 || byte == '-' || byte == '_' || byte == '.';
    if (kept) uploaded += static_cast<char>(byte);
    if (byte == ' ') uploaded += '_';
  }
  return uploaded;
}

}  // namespace fragsight::labels
