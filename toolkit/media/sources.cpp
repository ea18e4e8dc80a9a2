#include "toolkit/media/sources.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <charconv>

#include "engine/fail.hpp"
#include "passes/common/text.hpp"
#include "toolkit/media/urls.hpp"

namespace fragsight::media {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kCameraPrefix = "camera:";

Source fileSource(const fs::path& path, const fs::path& relative) {
  return {isVideo(path) ? Source::Kind::Video : Source::Kind::Image, path, relative};
}

/// Its outputs are named after its host and path. FFmpeg knows a scheme only in lower case.
Source urlSource(const std::string& url) {
  const std::string shown = withoutPassword(url);
  const std::size_t schemeEnd = url.find("://");
  std::string name = shown.substr(schemeEnd + 3);
  if (const std::size_t at = name.find('@'); at < name.find('/')) name.erase(0, at + 1);
  std::ranges::replace_if(
      name, [](unsigned char letter) { return std::isalnum(letter) == 0 && letter != '.'; }, '-');
  name.erase(0, name.find_first_not_of('.'));
  return {.kind = Source::Kind::Stream,
          .path = shown,
          .relative = name.empty() ? "stream" : name,
          .url = lowerCased(url.substr(0, schemeEnd)) + url.substr(schemeEnd),
          .named = true};
}

Source namedSource(const fs::path& path) {
  std::error_code ignored;
  if (path == "-") return {Source::Kind::Stream, path, "stdin"};
  if (fs::is_fifo(path, ignored) || fs::is_socket(path, ignored)) return {Source::Kind::Stream, path, path.filename()};
  // Such a file only says where a stream is sent.
  if (lowerCaseExtension(path) == ".sdp" && fs::exists(path, ignored))
    return {.kind = Source::Kind::Stream, .path = path, .relative = path.filename(), .url = path, .named = true};
  Source source = fileSource(path, path.filename());
  source.named = true;
  return source;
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

/// A name behind its sort key, in one string to keep a huge folder's listing small.
std::string sortable(const std::string& name) { return sortKey(name) + '\0' + name; }

constexpr const char* kVisited = "reached by another path";

/// Synology's servers keep their thumbnails in the second.
bool isHidden(const fs::path& name) { return name.native().starts_with('.') || name == "@eaDir"; }

/// Nobody misses the hidden files that runs keep for themselves.
bool isBookkeeping(const fs::path& name) {
  return isHidden(name) &&
         (name.native().starts_with(".fragsight-") || name.extension() == ".resume" || name.extension() == ".journal");
}

}  // namespace

const char* SourceWalk::reasonToSkipFile(const fs::directory_entry& file, bool inSubfolder) {
  std::error_code ignored;
  if (!namesImageOrVideo(file.path().filename()))
    return file.exists(ignored) ? "not named as an image or a video" : "linked to something that is missing";
  if (!inSubfolder || !ledger_.mentions(file)) return nullptr;
  return ledger_.hasSize(file, file.file_size(ignored)) ? "written by fragsight" : nullptr;
}

const char* SourceWalk::reasonToSkipFolder(const fs::path& folder) {
  std::error_code ignored;
  const fs::path real = fs::canonical(folder, ignored);
  // A folder that lies within the input is read under its own name, and not under a link's.
  const fs::path inside = real.lexically_relative(root_);
  if (visited_.contains(real) || (fs::is_symlink(folder, ignored) && std::ranges::none_of(inside, isHidden)))
    return kVisited;
  // Nothing tells the drawings there from other pictures.
  const auto isThis = [&](const fs::path& output) { return fs::equivalent(output, folder, ignored); };
  if (std::ranges::any_of(outputFolders_, isThis) && fs::exists(folder / kOldOutputMarker, ignored))
    return "made by fragsight 0.1.0 for this output";
  return nullptr;
}

void SourceWalk::skip(const fs::path& path, bool isFolder, const char* reason) {
  Count& count = skipped_[reason];
  ++(isFolder ? count.folders : count.files);
  if (count.example.empty()) count.example = path;
}

void SourceWalk::walk(const fs::path& folder, const fs::path& relative, const Visit& visit) {
  std::error_code error;
  std::error_code ignored;
  visited_.insert(fs::canonical(folder, ignored));
  const bool mayHoldOutputs = !relative.empty() && fs::exists(folder / outputs::kLedgerName, ignored);
  std::vector<std::pair<std::string, bool>> entries;
  for (fs::directory_iterator entry(folder, error); !error && entry != fs::directory_iterator();
       entry.increment(error)) {
    const fs::path name = entry->path().filename();
    if (isBookkeeping(name)) continue;
    const bool isFolder = entry->is_directory(ignored);
    const char* reason = isHidden(name) ? "hidden" : nullptr;
    if (reason == nullptr && !isFolder) reason = reasonToSkipFile(*entry, mayHoldOutputs);
    if (reason != nullptr) {
      skip(entry->path(), isFolder, reason);
    } else {
      entries.emplace_back(sortable(name), isFolder);
    }
  }
  if (error) visit({.path = folder, .relative = relative, .problem = error.message()});
  std::ranges::sort(entries);
  for (const auto& [key, isFolder] : entries) {
    const std::string name = key.substr(key.rfind('\0') + 1);
    if (!isFolder) {
      visit(fileSource(folder / name, relative / name));
    } else if (const char* reason = reasonToSkipFolder(folder / name)) {
      skip(folder / name, true, reason);
    } else {
      walk(folder / name, relative / name, visit);
    }
  }
}

void SourceWalk::forEachSource(const std::string& input, const Visit& visit) {
  std::error_code error;
  if (input.starts_with(kCameraPrefix) && !fs::exists(input, error)) return visit(cameraSource(input));
  if (isUrl(input)) return visit(urlSource(input));
  const fs::path path = input;
  if (input == "-" || !fs::is_directory(path, error)) return visit(namedSource(path));
  root_ = fs::canonical(path, error);
  if (visited_.contains(root_)) return skip(path, true, kVisited);
  const std::size_t foldersBefore = visited_.size();
  const std::size_t repeatsBefore = skipped_.contains(kVisited) ? skipped_[kVisited].folders : 0;
  bool any = false;
  walk(path, {}, [&](const Source& source) {
    any = true;
    visit(source);
  });
  // Its pictures may all have come through an earlier input.
  const bool repeats = foldersBefore > 0 && skipped_.contains(kVisited) && skipped_[kVisited].folders > repeatsBefore;
  if (!any && !repeats) visit({.path = path, .relative = {}, .problem = "the folder holds no images or videos"});
}

std::string SourceWalk::passedOver() const {
  std::vector<std::string> parts;
  for (const auto& [reason, count] : skipped_) {
    std::string what = count.files > 0 ? counted(count.files, "file") : "";
    if (count.folders > 0) what += (what.empty() ? "" : " and ") + counted(count.folders, "folder");
    parts.push_back(
        fmt::format("{} {} ({}{})", what, reason, count.files + count.folders > 1 ? "such as " : "", count.example));
  }
  return parts.empty() ? "" : fmt::format("skipped {}", fmt::join(parts, "; "));
}

std::vector<Source> findSources(const std::string& input) {
  std::vector<Source> sources;
  SourceWalk().forEachSource(input, [&](const Source& source) { sources.push_back(source); });
  return sources;
}

std::vector<std::string> subfoldersOf(const fs::path& folder) {
  std::vector<std::string> names;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    const std::string name = entry.path().filename();
    if (entry.is_directory() && !name.starts_with('.') && name != "__MACOSX") names.push_back(name);
  }
  std::ranges::sort(names, naturallyBefore);
  return names;
}

bool naturallyBefore(std::string_view left, std::string_view right) {
  return std::pair(sortKey(left), left) < std::pair(sortKey(right), right);
}

void requireReadable(const fs::path& path) {
  struct stat status {};
  if (access(path.c_str(), R_OK) != 0 || stat(path.c_str(), &status) != 0)
    fail(ErrorKind::File, "{}", std::generic_category().message(errno));
  if (!S_ISREG(status.st_mode)) fail(ErrorKind::File, "it is not a regular file");
  if (status.st_size == 0) fail(ErrorKind::File, "the file is empty");
}

}  // namespace fragsight::media
