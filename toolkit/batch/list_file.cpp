#include "toolkit/batch/list_file.hpp"

#include <cerrno>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <sstream>

#include "engine/fail.hpp"
#include "passes/common/text.hpp"
#include "toolkit/media/sources.hpp"

namespace fragsight::batch {
namespace {

std::string contentsOf(const std::string& list) {
  std::ostringstream text;
  if (list == "-") {
    text << std::cin.rdbuf();
    return std::move(text).str();
  }
  if (std::filesystem::is_directory(list) || media::namesImageOrVideo(list))
    fail(ErrorKind::Argument, "--list takes a text file of names; give {} without --list", list);
  const std::ifstream file(list, std::ios::binary);
  if (!file) fail(ErrorKind::File, "cannot read the list {}: {}", list, std::generic_category().message(errno));
  text << file.rdbuf();
  return std::move(text).str();
}

/// Without the blanks and quotes that editors and file managers put around a name, unless they are part of it.
std::string bare(const std::string& line) {
  std::string name = line;
  name.erase(name.find_last_not_of(" \t") + 1).erase(0, name.find_first_not_of(" \t"));
  if (name.size() > 1 && name.front() == name.back() && (name.front() == '"' || name.front() == '\''))
    name = name.substr(1, name.size() - 2);
  std::error_code ignored;
  return name != line && std::filesystem::exists(line, ignored) ? line : name;
}

}  // namespace

void forEachListed(const std::string& list, const std::function<void(const std::string&)>& visit) {
  const std::string bytes = contentsOf(list);
  const std::string_view text = withoutByteOrderMark(bytes);
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF"))
    fail(ErrorKind::File, "the list {} is UTF-16; save it as UTF-8", list);
  const std::string_view ends = text.find('\0') == std::string::npos ? "\r\n" : std::string_view("\0", 1);
  for (std::size_t at = 0; at < text.size();) {
    const std::size_t end = std::min(text.find_first_of(ends, at), text.size());
    if (const std::string name = bare(std::string(text.substr(at, end - at))); !name.empty()) visit(name);
    at = end + 1;
  }
}

}  // namespace fragsight::batch
