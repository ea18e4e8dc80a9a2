#include "toolkit/media/file_types.hpp"

#include <algorithm>
#include <array>

#include "passes/common/text.hpp"
#include "toolkit/media/codecs.hpp"

namespace fragsight::media {
namespace {

namespace fs = std::filesystem;

/// The lean build lists them all too: an error line is better than silence.
constexpr auto kImageTypes = std::to_array<std::string_view>(
    {".jpg",  ".jpeg", ".jpe", ".jfif", ".jif", ".pjpeg", ".mpo", ".png", ".bmp",  ".dib",  ".tif", ".tiff",
     ".webp", ".jp2",  ".j2k", ".pbm",  ".pgm", ".ppm",   ".pnm", ".pam", ".heic", ".heif", ".hif", ".avif"});
constexpr auto kVideoTypes = std::to_array<std::string_view>(
    {".avi", ".mp4", ".m4v",  ".mov",  ".mkv",  ".webm", ".mpg", ".mpeg", ".ts",  ".mts", ".m2ts", ".wmv", ".flv",
     ".ogv", ".3gp", ".h264", ".h265", ".hevc", ".y4m",  ".mxf", ".264",  ".265", ".dav", ".asf",  ".vob", ".3g2"});
/// By its contents, such a video is its first picture.
constexpr auto kMotionJpegTypes = std::to_array<std::string_view>({".mjpeg", ".mjpg"});

template <std::size_t N>
bool hasType(const fs::path& path, const std::array<std::string_view, N>& types) {
  return std::ranges::find(types, lowerCaseExtension(path)) != types.end();
}

/// Results and labels ask about a video once for each of its frames, so the last answer is kept.
Contents rememberedContentsOf(const fs::path& path) {
  thread_local std::pair<fs::path, fs::file_time_type> last;
  thread_local Contents contents = Contents::Unknown;
  std::error_code ignored;
  if (!fs::is_regular_file(path, ignored)) return Contents::Unknown;
  if (const std::pair file(path, fs::last_write_time(path, ignored)); file != last) {
    contents = contentsOf(path);
    last = file;
  }
  return contents;
}

}  // namespace

bool namesImage(const fs::path& path) { return hasType(path, kImageTypes); }

bool namesImageOrVideo(const fs::path& path) {
  return hasType(path, kImageTypes) || hasType(path, kVideoTypes) || hasType(path, kMotionJpegTypes) ||
         lowerCaseExtension(path) == ".gif";
}

std::string lowerCaseExtension(const fs::path& path) { return lowerCased(path.extension().native()); }

std::string containerTypeOf(const fs::path& target) {
  if (target == "-") return ".mkv";
  std::error_code missing;
  return fs::is_other(target, missing) && !namesImageOrVideo(target) ? "" : lowerCaseExtension(target);
}

bool isVideo(const fs::path& path) {
  if (hasType(path, kMotionJpegTypes)) return true;
  // Opening every picture of a large folder would hold up the start of a run.
  if (hasType(path, kImageTypes)) return false;
  const Contents contents = rememberedContentsOf(path);
  return contents == Contents::Unknown ? hasType(path, kVideoTypes) : contents == Contents::Video;
}

}  // namespace fragsight::media
