#pragma once

#include "passes/core/spec.hpp"
#include "toolkit/batch/drawn_videos.hpp"
#include "toolkit/batch/line.hpp"
#include "toolkit/batch/output_tree.hpp"

namespace fragsight::batch {

/// A run's drawings, an image for an image and a video for a video, its crops, and the textures that it saves.
class Pictures {
 public:
  /// Throws if a drawing would replace an input. Touches nothing.
  Pictures(const Settings& settings, const Inputs& inputs, const Spec& spec, outputs::OutputFiles& files,
           int encoderThreads);
  Pictures(const Pictures&) = delete;
  Pictures& operator=(const Pictures&) = delete;

  [[nodiscard]] bool any() const { return settings_.keepsPictures() || saved_; }
  /// Whether all of the frame's files are there.
  [[nodiscard]] bool exist(std::size_t source, const Line& line) const;
  void open(bool resumesVersion1);

  /// On any thread. Writes the frame's files, except that it returns the drawing if that belongs in a video.
  /// Each texture is told the files that it was saved in.
  [[nodiscard]] media::VideoPicture make(const InputFrame& frame, const Result& result, TextureValues& textures) const;
  /// On any thread, before `make` draws on the frame. Takes all of its lines, and requires `--crops`.
  void crop(const InputFrame& frame, std::span<const Line> lines) const;
  [[nodiscard]] DrawnVideos& videos() { return videos_; }

 private:
  [[nodiscard]] std::filesystem::path savedFile(std::size_t source, int frame, const std::string& texture,
                                                const std::string& type) const;
  [[nodiscard]] std::filesystem::path cropFile(std::size_t source, int frame, std::size_t number) const;
  [[nodiscard]] std::vector<std::string> typesFor(const std::string& texture) const;
  [[nodiscard]] outputs::IfForeign policyFor(const OutputTree& tree, const std::filesystem::path& file) const;
  void write(const OutputTree& tree, const std::filesystem::path& file, std::string_view bytes) const;
  /// Whether `--draw` names the one input's drawing itself. Throws if it then cannot be written.
  [[nodiscard]] bool namesDrawing() const;
  [[nodiscard]] DrawnVideos::Place placeOf(std::size_t source) const;

  const Settings& settings_;
  const Inputs& inputs_;
  const Spec& spec_;
  outputs::OutputFiles& files_;
  std::optional<OutputTree> drawings_;  ///< It is empty too if `--draw` names a file.
  std::optional<OutputTree> saved_;
  std::optional<OutputTree> crops_;
  bool resumesVersion1_ = false;
  DrawnVideos videos_;
};

}  // namespace fragsight::batch
