#pragma once

#include <cmath>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <set>
#include <span>
#include <string>

#include "apps/media/codecs.hpp"
#include "apps/media/sources.hpp"

namespace fragsight::cli {

using Json = nlohmann::ordered_json;

/// How pixels and angles are written, and how scores are.
inline double hundredths(double value) { return std::round(value * 100) / 100; }
inline double tenThousandths(double value) { return std::round(value * 10000) / 10000; }

/// Files by identity, so that no link or other spelling gets one of them overwritten.
class FileSet {
 public:
  void add(const std::filesystem::path& path);
  [[nodiscard]] bool contains(const std::filesystem::path& path) const;

 private:
  std::set<std::pair<std::uint64_t, std::uint64_t>> files_;
};

/// For a result that takes long to make. Throws if it could not be written, or would replace an input.
void requireWritable(const std::filesystem::path& path, const FileSet& inputs);
/// Likewise, and if the name is a picture's or a video's.
void requireModelPath(const std::filesystem::path& path, const FileSet& inputs);

/// JSON Lines, each flushed whole.
class ResultWriter {
 public:
  /// To standard output if `path` is empty.
  ResultWriter(const std::filesystem::path& path, const FileSet& inputs);

  void write(const Json& record);

 private:
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
};

/// Annotated pictures in a folder that mirrors the inputs' own: an image for an image, an MP4 for a video.
class DrawingWriter {
 public:
  /// Throws if a drawing would replace one of `inputs`. `sources` must outlive this.
  DrawingWriter(const std::filesystem::path& folder, std::span<const media::Source> sources, const FileSet& inputs);

  /// Whether an earlier run made the folder, so that what is in it is drawings and not the user's own.
  static bool owns(const std::filesystem::path& folder);

  /// `source` is one of those given. A video's frames come together, in order.
  void write(const media::Source& source, double framesPerSecond, const cv::Mat& picture);
  void finish();

 private:
  std::span<const media::Source> sources_;
  std::vector<std::filesystem::path> targets_;
  const media::Source* current_ = nullptr;
  std::optional<media::VideoSink> video_;
};

}  // namespace fragsight::cli
