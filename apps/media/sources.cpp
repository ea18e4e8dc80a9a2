#include "apps/media/sources.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <cerrno>
#include <charconv>
#include <set>

#include "engine/fail.hpp"

namespace fragsight::media {
namespace {

namespace fs = std::filesystem;

constexpr std::array<std::string_view, 14> kImageTypes{".jpg",  ".jpeg", ".jpe", ".jfif", ".png", ".bmp", ".tif",
                                                       ".tiff", ".webp", ".jp2", ".pbm",  ".pgm", ".ppm", ".pnm"};
constexpr std::array<std::string_view, 20> kVideoTypes{".avi",  ".mp4",  ".m4v", ".mov",   ".mkv",  ".webm", ".mpg",
                                                       ".mpeg", ".ts",   ".mts", ".m2ts",  ".wmv",  ".flv",  ".ogv",
                                                       ".3gp",  ".h264", ".y4m", ".mjpeg", ".mjpg", ".mxf"};
constexpr std::string_view kCameraPrefix = "camera:";

char lowerCase(char letter) { return static_cast<char>(std::tolower(static_cast<unsigned char>(letter))); }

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
      key += lowerCase(name[at++]);
      continue;
    }
    const std::size_t start = std::min(name.find_first_not_of('0', at), end);
    key += {'0', static_cast<char>(end - start)};
    key += name.substr(start, end - start);
    at = end;
  }
  return key;
}

/// `closed` holds the folders not to enter: the ones above this, which ends link loops, and the one to skip.
void walk(const fs::path& folder, const fs::path& relative, std::set<fs::path> closed, std::vector<Source>& sources) {
  std::error_code error;
  closed.insert(fs::canonical(folder, error));
  std::vector<std::string> names;
  for (fs::directory_iterator entry(folder, error); !error && entry != fs::directory_iterator();
       entry.increment(error)) {
    names.push_back(entry->path().filename());
  }
  if (error) sources.push_back({.path = folder, .relative = relative, .problem = error.message()});
  std::ranges::sort(names, naturallyBefore);
  for (const std::string& name : names) {
    const fs::path path = folder / name;
    if (name.starts_with('.')) continue;
    if (fs::is_directory(path, error)) {
      if (!closed.contains(fs::canonical(path, error))) walk(path, relative / name, closed, sources);
    } else if (namesImageOrVideo(path)) {
      sources.push_back(fileSource(path, relative / name));
    }
  }
}

}  // namespace

std::vector<Source> findSources(const std::string& input, const fs::path& skipped) {
  std::error_code error;
  if (input.starts_with(kCameraPrefix) && !fs::exists(input, error)) return {cameraSource(input)};
  const fs::path path = input;
  if (!fs::is_directory(path, error)) return {fileSource(path, path.filename())};
  std::vector<Source> sources;
  walk(path, {}, {fs::canonical(skipped, error)}, sources);
  if (sources.empty())
    sources.push_back({.path = path, .relative = {}, .problem = "the folder holds no images or videos"});
  return sources;
}

bool naturallyBefore(std::string_view left, std::string_view right) {
  return std::pair(sortKey(left), left) < std::pair(sortKey(right), right);
}

bool namesImageOrVideo(const fs::path& path) { return hasType(path, kImageTypes) || hasType(path, kVideoTypes); }

std::string lowerCaseExtension(const fs::path& path) {
  std::string extension = path.extension();
  std::ranges::transform(extension, extension.begin(), lowerCase);
  return extension;
}

void requireReadable(const fs::path& path) {
  if (access(path.c_str(), R_OK) != 0) fail(ErrorKind::File, "{}", std::generic_category().message(errno));
  if (!fs::is_regular_file(path)) fail(ErrorKind::File, "it is not a regular file");
  if (fs::file_size(path) == 0) fail(ErrorKind::File, "the file is empty");
}

}  // namespace fragsight::media
