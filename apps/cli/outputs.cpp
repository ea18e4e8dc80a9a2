#include "apps/cli/outputs.hpp"

#include <sys/stat.h>

#include <cerrno>
#include <cmath>
#include <nlohmann/json.hpp>
#include <optional>

#include "engine/fail.hpp"

namespace fragsight::cli {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::ordered_json;

std::optional<std::pair<std::uint64_t, std::uint64_t>> identity(const fs::path& path) {
  struct stat status {};
  if (stat(path.c_str(), &status) != 0) return std::nullopt;
  return std::pair(status.st_dev, status.st_ino);
}

double rounded(float value, double steps) { return std::round(value * steps) / steps; }

std::string toLine(const Json& record) { return record.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n'; }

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

ResultWriter::ResultWriter(const fs::path& path, const FileSet& inputs) : file_(stdout, std::fflush) {
  if (path.empty()) return;
  if (inputs.contains(path)) fail(ErrorKind::File, "-o {} is an input; name another file", path.string());
  file_ = {std::fopen(path.c_str(), "w"), std::fclose};
  if (!file_) fail(ErrorKind::File, "cannot write {}: {}", path.string(), std::generic_category().message(errno));
}

void ResultWriter::writeFrame(const media::Source& source, int frame, cv::Size size,
                              std::span<const Detection> detections) {
  Json list = Json::array();
  for (const auto& [box, score] : detections) {
    list.push_back(
        {{"box", {rounded(box.x, 100), rounded(box.y, 100), rounded(box.width, 100), rounded(box.height, 100)}},
         {"score", rounded(score, 10000)}});
  }
  writeLine(toLine({{"source", source.path.string()},
                    {"frame", frame},
                    {"width", size.width},
                    {"height", size.height},
                    {"detections", list}}));
}

void ResultWriter::writeError(const media::Source& source, const std::string& cause) {
  writeLine(toLine({{"source", source.path.string()}, {"error", cause}}));
}

void ResultWriter::writeLine(const std::string& line) {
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
}

void DrawingWriter::write(const media::Source& source, int frame, double framesPerSecond, const cv::Mat& picture) {
  const fs::path& target = targets_[&source - sources_.data()];
  if (frame == 0) {
    video_ = nullptr;
    makeFolder(target.parent_path());
  }
  if (source.kind == media::Source::Kind::Image) {
    media::writeImage(target, picture);
    return;
  }
  if (!video_) video_ = media::createMp4(target, picture.size(), framesPerSecond);
  video_(picture);
}

}  // namespace fragsight::cli
