#pragma once

#include <cstdio>
#include <filesystem>
#include <memory>
#include <set>
#include <span>
#include <string>

#include <fragsight/detector.hpp>

#include "apps/media/codecs.hpp"
#include "apps/media/sources.hpp"

namespace fragsight::cli {

/// Files by identity, so that no link or other spelling gets one of them overwritten.
class FileSet {
 public:
  void add(const std::filesystem::path& path);
  [[nodiscard]] bool contains(const std::filesystem::path& path) const;

 private:
  std::set<std::pair<std::uint64_t, std::uint64_t>> files_;
};

/// JSON Lines, each flushed whole.
class ResultWriter {
 public:
  /// To standard output if `path` is empty.
  ResultWriter(const std::filesystem::path& path, const FileSet& inputs);

  void writeFrame(const media::Source& source, int frame, cv::Size size, std::span<const Detection> detections);
  void writeError(const media::Source& source, const std::string& cause);

 private:
  void writeLine(const std::string& line);
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
};

/// Annotated pictures in a folder that mirrors the inputs' own: an image for an image, an MP4 for a video.
class DrawingWriter {
 public:
  /// Throws if a drawing would replace one of `inputs`. `sources` must outlive this.
  DrawingWriter(const std::filesystem::path& folder, std::span<const media::Source> sources, const FileSet& inputs);

  /// `source` is one of those given. A video's frames come in order, from 0.
  void write(const media::Source& source, int frame, double framesPerSecond, const cv::Mat& picture);

 private:
  std::span<const media::Source> sources_;
  std::vector<std::filesystem::path> targets_;
  media::VideoSink video_;
};

}  // namespace fragsight::cli
