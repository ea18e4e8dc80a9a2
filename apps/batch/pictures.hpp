#pragma once

#include "apps/batch/journal.hpp"
#include "apps/batch/mirror.hpp"

namespace fragsight::batch {

/// A run's drawings, an image for an image and an MP4 for a video, and the files that its pipeline saves.
class Pictures {
 public:
  /// Throws if a drawing would replace an input, or any file of the user's. Touches nothing.
  Pictures(const Settings& settings, const Inputs& inputs, const Journal::Progress& earlier);

  [[nodiscard]] bool any() const { return drawings_ || saved_; }
  void open() const;

  /// On any thread. Writes the frame's files, except that it returns the drawing if that belongs in a video.
  [[nodiscard]] cv::Mat make(const Frame& frame, const Findings& findings) const;

  /// For every frame, in order, with what `make` gave. A video is finished before this returns for the next source.
  void append(const Frame& frame, const cv::Mat& drawing);
  void close();

 private:
  [[nodiscard]] std::filesystem::path placeOf(const Frame& frame, const std::string& suffix) const;

  const Inputs& inputs_;
  std::optional<Mirror> drawings_;
  std::optional<Mirror> saved_;
  std::unique_ptr<Replacement> replacedVideo_;
  std::optional<media::VideoSink> video_;
  std::size_t videoSource_ = 0;
};

}  // namespace fragsight::batch
