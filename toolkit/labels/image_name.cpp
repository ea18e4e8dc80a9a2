#include "toolkit/labels/image_name.hpp"

#include <algorithm>
#include <array>

#include "toolkit/labels/text.hpp"
#include "toolkit/media/file_types.hpp"

namespace fragsight::labels {
namespace {

/// Undoes `asText`, which spells the bytes of a name that is not UTF-8 as \xNN.
std::string asBytes(std::string_view text) {
  std::string name(text);
  for (std::size_t at = 0; (at = name.find("\\x", at)) != std::string::npos; ++at) {
    if (name.find_first_of("89ABCDEF", at + 2) == at + 2 && name.find_first_of("0123456789ABCDEF", at + 3) == at + 3)
      name.replace(at, 4, 1, static_cast<char>(std::stoi(name.substr(at + 2, 2), nullptr, 16)));
  }
  return name;
}

std::vector<std::string> partsOf(std::string_view path) {
  const std::string bytes = asBytes(trimmed(path));
  std::vector<std::string> parts;
  for (const std::string_view part : split(bytes, "/\\")) {
    if (!part.empty() && part != "." && (part != ".." || !parts.empty())) parts.emplace_back(part);
  }
  if (parts.empty()) parts.emplace_back();
  return parts;
}

/// macOS spells an accented Latin letter as two characters, and other systems as one. Either becomes '?'.
std::string withoutAccents(std::string_view name) {
  std::string plain;
  for (std::size_t at = 0; at < name.size(); ++at) {
    const auto lead = static_cast<unsigned char>(name[at]);
    const bool mark = lead == 0xCC && !plain.empty();
    const bool accented = lead >= 0xC3 && lead <= 0xC5;
    if (mark) plain.pop_back();
    plain += mark || accented ? '?' : name[at];
    if (mark || accented) ++at;
  }
  return plain;
}

}  // namespace

std::vector<std::string> tellingParts(std::string_view path) {
  constexpr std::array<std::string_view, 4> kKinds{"images", "jpegimages", "labels", "annotations"};
  const std::vector<std::string> parts = partsOf(path);
  std::vector<std::string> telling;
  for (const std::string& part : parts) {
    std::string name = withoutAccents(lowerCased(part));
    if (&part == &parts.back() || std::ranges::find(kKinds, name) == kKinds.end()) telling.push_back(std::move(name));
  }
  return telling;
}

ImageName::ImageName(std::string_view path, int frame) : spelled(partsOf(path)), folders(tellingParts(path)) {
  const std::filesystem::path file = folders.back();
  folders.pop_back();
  if (media::namesImageOrVideo(file)) extension = file.extension();
  // Pictures that were run as a sequence are numbered too, but their names tell them apart.
  key = {extension.empty() ? file : file.stem(), media::isVideo(file) ? frame : -1};
}

}  // namespace fragsight::labels
