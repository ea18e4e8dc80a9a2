#include "apps/media/sources.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <charconv>
#include <set>

#include "engine/fail.hpp"
#include "passes/common/text.hpp"

namespace fragsight::media {
namespace {

namespace fs = std::filesystem;

/// The last three are photographs that neither build decodes: an error line is better than silence.
constexpr std::array<std::string_view, 17> kImageTypes{".jpg", ".jpeg", ".jpe",  ".jfif", ".png", ".bmp",
                                                       ".tif", ".tiff", ".webp", ".jp2",  ".pbm", ".pgm",
                                                       ".ppm", ".pnm",  ".heic", ".heif", ".avif"};
constexpr std::array<std::string_view, 20> kVideoTypes{".avi",  ".mp4",  ".m4v", ".mov",   ".mkv",  ".webm", ".mpg",
                                                       ".mpeg", ".ts",   ".mts", ".m2ts",  ".wmv",  ".flv",  ".ogv",
                                                       ".3gp",  ".h264", ".y4m", ".mjpeg", ".mjpg", ".mxf"};
constexpr std::string_view kCameraPrefix = "camera:";

template <std::size_t N>
bool hasType(const fs::path& path, const std::array<std::string_view, N>& types) {
  return std::ranges::find(types, lowerCaseExtension(path)) != types.end();
}

Source fileSource(const fs::path& path, const fs::path& relative) {
  return {hasType(path, kVideoTypes) ? Source::Kind::Video : Source::Kind::Image, path, relative};
}

Source cameraSource(const std::string& input) {
  Source source{Source::Kind::Camera, input, "camera-" + input.substr(kCameraPrefix.size())};
  const char* end = input.data() + input.size();
  const auto [stop, error] = std::from_chars(input.data() + kCameraPrefix.size(), end, source.camera);
  if (error != std::errc() || stop != end || source.camera < 0)
    source.problem = "a camera is named by number: camera:0";
  return source;
}

/// Each run of digits becomes '0', its length and its digits, so that plain comparison orders by value.
std::string sortKey(std::string_view name) {
  constexpr std::string_view kDigits = "0123456789";
  std::string key;
  for (std::size_t at = 0; at < name.size();) {
    const std::size_t end = std::min(name.find_first_not_of(kDigits, at), name.size());
    if (end == at) {
      key += lowerCased(name[at++]);
      continue;
    }
    const std::size_t start = std::min(name.find_first_not_of('0', at), end);
    key += {'0', static_cast<char>(end - start + 1)};
    key += name.substr(start, end - start);
    at = end;
  }
  return key;
}

using Visit = std::function<void(const Source&)>;

/// A name behind its sort key, in one string to keep a huge folder's listing small.
std::string sortable(const std::string& name) { return sortKey(name) + '\0' + name; }

/// `closed` holds the folders above this, which ends link loops.
void walk(const fs::path& folder, const fs::path& relative, std::set<fs::path> closed, const Visit& visit) {
  std::error_code error;
  std::error_code ignored;
  closed.insert(fs::canonical(folder, ignored));
  std::vector<std::pair<std::string, bool>> entries;
  for (fs::directory_iterator entry(folder, error); !error && entry != fs::directory_iterator();
       entry.increment(error)) {
    const std::string name = entry->path().filename();
    if (name == kOutputMarker && !relative.empty()) return;
    const bool isFolder = entry->is_directory(ignored);
    // Synology's servers keep their thumbnails in the second.
    if (name.starts_with('.') || name == "@eaDir" || !(isFolder || namesImageOrVideo(name))) continue;
    entries.emplace_back(sortable(name), isFolder);
  }
  if (error) visit({.path = folder, .relative = relative, .problem = error.message()});
  std::ranges::sort(entries);
  for (const auto& [key, isFolder] : entries) {
    const std::string name = key.substr(key.rfind('\0') + 1);
    if (!isFolder) {
      visit(fileSource(folder / name, relative / name));
    } else if (!closed.contains(fs::canonical(folder / name, ignored))) {
      walk(folder / name, relative / name, closed, visit);
    }
  }
}

}  // namespace

void forEachSource(const std::string& input, const Visit& visit) {
  std::error_code error;
  if (input.starts_with(kCameraPrefix) && !fs::exists(input, error)) return visit(cameraSource(input));
  const fs::path path = input;
  if (!fs::is_directory(path, error)) return visit(fileSource(path, path.filename()));
  bool any = false;
  walk(path, {}, {}, [&](const Source& source) {
    any = true;
    visit(source);
  });
  if (!any) visit({.path = path, .relative = {}, .problem = "the folder holds no images or videos"});
}

std::vector<Source> findSources(const std::string& input) {
  std::vector<Source> sources;
  forEachSource(input, [&](const Source& source) { sources.push_back(source); });
  return sources;
}

bool naturallyBefore(std::string_view left, std::string_view right) {
  return std::pair(sortKey(left), left) < std::pair(sortKey(right), right);
}

bool namesImageOrVideo(const fs::path& path) { return hasType(path, kImageTypes) || hasType(path, kVideoTypes); }

std::string lowerCaseExtension(const fs::path& path) { return lowerCased(path.extension().native()); }

void requireReadable(const fs::path& path) {
  struct stat status {};
  if (access(path.c_str(), R_OK) != 0 || stat(path.c_str(), &status) != 0)
    fail(ErrorKind::File, "{}", std::generic_category().message(errno));
  if (!S_ISREG(status.st_mode)) fail(ErrorKind::File, "it is not a regular file");
  if (status.st_size == 0) fail(ErrorKind::File, "the file is empty");
}

}  // namespace fragsight::media
