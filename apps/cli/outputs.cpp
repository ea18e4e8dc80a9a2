#include "apps/cli/outputs.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <fstream>
#include <nlohmann/json.hpp>
#include <utility>

#include "engine/fail.hpp"

namespace fragsight::cli {
namespace {

namespace fs = std::filesystem;

constexpr const char* kMarker = ".fragsight-drawings";

std::optional<std::pair<std::uint64_t, std::uint64_t>> identity(const fs::path& path) {
  struct stat status {};
  if (stat(path.c_str(), &status) != 0) return std::nullopt;
  return std::pair(status.st_dev, status.st_ino);
}

/// The source's own name if its format can be written, else with an extension added.
fs::path drawingName(const media::Source& source) {
  const std::string type = media::lowerCaseExtension(source.relative);
  const bool still = source.kind == media::Source::Kind::Image;
  const bool writable = still ? type == ".png" || type == ".jpg" || type == ".jpeg" : type == ".mp4";
  return writable ? source.relative : fs::path(source.relative.string() + (still ? ".png" : ".mp4"));
}

void makeFolder(const fs::path& folder) {
  std::error_code error;
  fs::create_directories(folder, error);
  if (error) fail(ErrorKind::File, "cannot make the folder {}: {}", folder.string(), error.message());
}

}  // namespace

void FileSet::add(const fs::path& path) {
  if (const auto file = identity(path)) files_.insert(*file);
}

bool FileSet::contains(const fs::path& path) const {
  const auto file = identity(path);
  return file && files_.contains(*file);
}

void requireWritable(const fs::path& path, const FileSet& inputs) {
  if (inputs.contains(path)) fail(ErrorKind::File, "{} is an input; name another file", path.string());
  if (path.empty() || fs::is_directory(path) || access(fs::absolute(path).parent_path().c_str(), W_OK) != 0)
    fail(ErrorKind::File, "cannot write {}; name a file in a folder that exists and is writable", path.string());
}

void requireModelPath(const fs::path& path, const FileSet& inputs) {
  requireWritable(path, inputs);
  if (media::namesImageOrVideo(path))
    fail(ErrorKind::File, "-o {} names a picture; a model is a .safetensors file", path.string());
}

ResultWriter::ResultWriter(const fs::path& path, const FileSet& inputs) : file_(stdout, std::fflush) {
  if (path.empty()) return;
  if (inputs.contains(path)) fail(ErrorKind::File, "-o {} is an input; name another file", path.string());
  if (media::namesImageOrVideo(path)) {
    fail(ErrorKind::File, "-o {} names a picture, but results are JSON Lines; for pictures use --draw", path.string());
  }
  file_ = {std::fopen(path.c_str(), "w"), std::fclose};
  if (!file_) fail(ErrorKind::File, "cannot write {}: {}", path.string(), std::generic_category().message(errno));
}

void ResultWriter::write(const Json& record) {
  const std::string line = record.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n';
  if (std::fputs(line.c_str(), file_.get()) == EOF || std::fflush(file_.get()) != 0) {
    fail(ErrorKind::File, "cannot write the results: {}", std::generic_category().message(errno));
  }
}

DrawingWriter::DrawingWriter(const fs::path& folder, std::span<const media::Source> sources, const FileSet& inputs)
    : sources_(sources) {
  std::set<fs::path> taken;
  for (const media::Source& source : sources) {
    const fs::path wanted = folder / drawingName(source);
    fs::path target = wanted;
    for (int copy = 2; !taken.insert(target).second; ++copy) {
      target.replace_filename(fmt::format("{}-{}{}", wanted.stem().string(), copy, wanted.extension().string()));
    }
    if (inputs.contains(target)) {
      fail(ErrorKind::File, "--draw would overwrite the input {}; name another folder", target.string());
    }
    targets_.push_back(target);
  }
  makeFolder(folder);
  std::error_code ignored;
  if (fs::is_empty(folder, ignored)) std::ofstream(folder / kMarker).close();
}

bool DrawingWriter::owns(const fs::path& folder) { return identity(folder / kMarker).has_value(); }

void DrawingWriter::write(const media::Source& source, double framesPerSecond, const cv::Mat& picture) {
  const fs::path& target = targets_[&source - sources_.data()];
  if (std::exchange(current_, &source) != &source) {
    finish();
    makeFolder(target.parent_path());
  }
  if (source.kind == media::Source::Kind::Image) {
    media::writeImage(target, picture);
    return;
  }
  if (!video_) video_ = media::createMp4(target, picture.size(), framesPerSecond);
  video_->write(picture);
}

void DrawingWriter::finish() {
  if (const auto video = std::exchange(video_, std::nullopt)) video->finish();
}

}  // namespace fragsight::cli
