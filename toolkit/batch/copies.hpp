#pragma once

#include "toolkit/batch/drawn_videos.hpp"
#include "toolkit/batch/output_tree.hpp"

namespace fragsight::batch {

/// Changed copies of a run's inputs, an image for an image and a video for a video: its drawings, or its redactions.
class Copies {
 public:
  struct Kind {
    std::string flag;
    std::string target;  ///< It is a folder, or for one input a file or "-".
    /// Whether a file of the user's in a copy's place is an error, since it could be taken for that copy.
    bool mustWrite = false;
  };

  /// Throws if a copy would replace an input. Touches nothing.
  Copies(Kind kind, const Settings& settings, const Inputs& inputs, outputs::OutputFiles& files, int encoderThreads);
  Copies(const Copies&) = delete;
  Copies& operator=(const Copies&) = delete;

  [[nodiscard]] bool exists(std::size_t source) const;
  void open(bool resumesVersion1);

  /// On any thread. Writes an image, and returns a video's picture as its encoder takes it.
  [[nodiscard]] media::VideoPicture keep(std::size_t source, media::VideoPicture picture) const;
  [[nodiscard]] DrawnVideos& videos() { return videos_; }

 private:
  /// Whether the target names the one input's copy itself. Throws if it then cannot be written.
  [[nodiscard]] bool namesCopy() const;
  [[nodiscard]] DrawnVideos::Place placeOf(std::size_t source) const;

  Kind kind_;
  const Settings& settings_;
  const Inputs& inputs_;
  outputs::OutputFiles& files_;
  std::optional<OutputTree> tree_;  ///< It is empty if the target is a file.
  bool resumesVersion1_ = false;
  DrawnVideos videos_;
};

/// With room for the endings that outputs add, within the 255 bytes that file systems allow.
std::filesystem::path shortened(std::filesystem::path path);

/// What becomes of a user's file in a folder of pictures.
outputs::IfForeign policyFor(const OutputTree& tree, const std::filesystem::path& file, outputs::OutputFiles& files,
                             bool resumesVersion1);

}  // namespace fragsight::batch
