#include "toolkit/batch/inputs.hpp"

#include <sys/stat.h>

#include <algorithm>

#include "engine/fail.hpp"
#include "toolkit/batch/list_file.hpp"

namespace fragsight::batch {
namespace {

namespace fs = std::filesystem;
using Kind = media::Source::Kind;

fs::path sharedFolder(const fs::path& one, const fs::path& other) {
  fs::path shared;
  std::for_each(one.begin(), std::ranges::mismatch(one, other).in1, [&](const fs::path& part) { shared /= part; });
  return shared;
}

}  // namespace

Inputs::Inputs(const Settings& settings, std::vector<fs::path> others) : others_(std::move(others)) {
  if (std::ranges::count(settings.inputs, "-") + (settings.list == "-" ? 1 : 0) > 1)
    fail(ErrorKind::Argument, "standard input can be read only once; name - once");
  if (std::ranges::count(settings.inputs, "-") > 0) others_.emplace_back("/dev/stdin");
  media::SourceWalk walk({settings.drawFolder.value_or(""), settings.saveFolder.value_or(""),
                          settings.cropsFolder.value_or(""), settings.redactFolder.value_or("")});
  if (settings.blankSize) {
    const bool endless = settings.frames == Settings().frames && settings.end == Settings().end;
    paths_.assign(settings.inputs.front().begin(), settings.inputs.front().end());
    ends_.push_back(paths_.size());
    kinds_.push_back(endless ? Kind::Image : Kind::Video);
    root_ = here_;
    return;
  }
  for (const std::string& input : settings.inputs) add(input, walk);
  if (settings.list) {
    forEachListed(*settings.list, [&](const std::string& input) { add(input, walk); });
    others_.emplace_back(*settings.list == "-" ? "/dev/stdin" : *settings.list);
    if (kinds_.empty()) fail(ErrorKind::Argument, "the list {} names no input", *settings.list);
  }
  if (kinds_.empty())
    fail(ErrorKind::Argument, "name an input: an image, a folder, a video, a URL, camera:N or --list FILE");
  if (settings.cocoIds) others_.emplace_back(*settings.cocoIds);
  passedOver_ = walk.passedOver();
  const bool onlyImages = count(Kind::Image) == size();
  if (settings.framesPerSecond && !onlyImages)
    fail(ErrorKind::Argument, "--fps is for pictures that are a video's frames, and a video has its own times");
  if (!onlyImages || !(settings.framesPerSecond || settings.following.enabled())) return;
  constexpr double kUsualRate = 30;
  framesPerSecond_ = settings.framesPerSecond.value_or(kUsualRate);
  for (std::size_t index = 0; index < size(); ++index) {
    if (index == 0 || folderOfFrame(path(index)) != folderOfFrame(path(index - 1))) folderStarts_.push_back(index);
  }
}

void Inputs::add(const std::string& input, media::SourceWalk& walk) {
  bool isFolder = true;
  bool isFile = true;
  walk.forEachSource(input, [&](const media::Source& source) {
    if (!source.isFile() || !source.problem.empty() || (source.kind == Kind::Video && source.named))
      unusual_[size()] = source;
    hasStreams_ |= !source.isFile() && source.problem.empty();
    isFile = source.isFile();
    const std::string& path = source.path.native();
    isFolder = path != input;
    paths_.insert(paths_.end(), path.begin(), path.end());
    ends_.push_back(paths_.size());
    kinds_.push_back(source.kind);
  });
  if (!isFile) return;
  const fs::path folder = (here_ / input / (isFolder ? "." : "..")).lexically_normal().parent_path();
  root_ = root_.empty() ? folder : sharedFolder(root_, folder);
}

std::size_t Inputs::count(Kind kind) const { return std::ranges::count(kinds_, kind); }

std::string Inputs::path(std::size_t index) const {
  return {paths_.begin() + (index == 0 ? 0 : ends_[index - 1]), paths_.begin() + ends_[index]};
}

std::string folderOfFrame(const fs::path& picture) { return picture.has_parent_path() ? picture.parent_path() : "."; }

std::string Inputs::streamOf(std::size_t index) const {
  return foldersAreVideos() ? folderOfFrame(path(index)) : path(index);
}

std::size_t Inputs::firstOfFolder(std::size_t index) const {
  return *std::prev(std::ranges::upper_bound(folderStarts_, index));
}

double Inputs::timeOf(std::size_t index) const {
  return static_cast<double>(index - firstOfFolder(index)) / framesPerSecond_;
}

media::Source Inputs::source(std::size_t index) const {
  const auto found = unusual_.find(index);
  return found != unusual_.end() ? found->second : media::Source{kinds_[index], path(index), {}};
}

fs::path Inputs::relative(std::size_t index) const {
  if (kinds_[index] == Kind::Camera || kinds_[index] == Kind::Stream) return unusual_.at(index).relative;
  return (here_ / path(index)).lexically_normal().lexically_relative(root_);
}

std::string Inputs::fingerprint(std::size_t index) const {
  struct stat status {};
  if (stat(path(index).c_str(), &status) != 0) return {};
  return fmt::format("{} {}.{:09}", status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec);
}

bool Inputs::reads(const fs::path& file) const {
  std::error_code ignored;
  if (!fs::is_regular_file(file, ignored)) return false;  // Which spares a first run from looking at every input.
  std::call_once(identified_, [this] {
    for (const fs::path& other : others_) files_.add(other);
    for (std::size_t index = 0; index < size(); ++index) files_.add(path(index));
  });
  return files_.contains(file);
}

}  // namespace fragsight::batch
