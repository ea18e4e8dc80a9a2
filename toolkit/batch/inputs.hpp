#pragma once

#include <deque>
#include <map>
#include <mutex>

#include "toolkit/batch/files.hpp"
#include "toolkit/batch/settings.hpp"
#include "toolkit/media/sources.hpp"

namespace fragsight::batch {

/// Every image, video and camera of a run, those of other shards too. Each takes little more memory than its name.
class Inputs {
 public:
  /// `others` are further files that the run reads.
  Inputs(const Settings& settings, std::vector<std::filesystem::path> others);

  [[nodiscard]] std::size_t size() const { return kinds_.size(); }
  [[nodiscard]] media::Source::Kind kind(std::size_t index) const { return kinds_[index]; }
  [[nodiscard]] std::size_t count(media::Source::Kind kind) const;
  /// Whether any is a URL, a pipe or a camera, whose lines go out as they come and cannot be resumed.
  [[nodiscard]] bool hasStreams() const { return hasStreams_; }
  /// Whether all are pictures, and those of each folder are the frames of a video.
  [[nodiscard]] bool foldersAreVideos() const { return !folderStarts_.empty(); }
  /// The video that it is, or the folder whose frame it is.
  [[nodiscard]] std::string streamOf(std::size_t index) const;
  /// These two require `foldersAreVideos`. They give the first frame of its folder, and the seconds since that.
  [[nodiscard]] std::size_t firstOfFolder(std::size_t index) const;
  [[nodiscard]] double timeOf(std::size_t index) const;
  /// A URL lacks its password.
  [[nodiscard]] std::string path(std::size_t index) const;
  /// Without its `relative`.
  [[nodiscard]] media::Source source(std::size_t index) const;
  /// From the deepest folder that holds all inputs.
  [[nodiscard]] std::filesystem::path relative(std::size_t index) const;

  /// That folder, from the working one.
  [[nodiscard]] std::filesystem::path root() const { return root_.lexically_relative(here_); }
  /// What changes when the file does: its size and time.
  [[nodiscard]] std::string fingerprint(std::size_t index) const;
  /// Counts what the folders hold besides. It is empty if they hold nothing else.
  [[nodiscard]] const std::string& passedOver() const { return passedOver_; }

  /// Whether the run reads that file, under any name.
  [[nodiscard]] bool reads(const std::filesystem::path& file) const;

 private:
  void add(const std::string& input, media::SourceWalk& walk);

  std::deque<char> paths_;
  std::deque<std::size_t> ends_;
  std::vector<media::Source::Kind> kinds_;
  std::map<std::size_t, media::Source> unusual_;  ///< These are all but plain files.
  std::filesystem::path here_ = std::filesystem::current_path();
  std::filesystem::path root_;
  std::vector<std::filesystem::path> others_;
  std::string passedOver_;
  bool hasStreams_ = false;
  std::vector<std::size_t> folderStarts_;  ///< It is empty unless the folders are videos.
  double framesPerSecond_ = 0;
  mutable std::once_flag identified_;
  mutable FileSet files_;
};

/// The name of the video whose frame that picture is.
std::string folderOfFrame(const std::filesystem::path& picture);

}  // namespace fragsight::batch
