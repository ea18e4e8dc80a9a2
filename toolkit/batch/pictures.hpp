#pragma once

#include "toolkit/batch/copies.hpp"
#include "toolkit/batch/line.hpp"
#include "toolkit/batch/task.hpp"

namespace fragsight::batch {

/// All the pictures that a run writes: its drawings, redactions and crops, and the textures that it saves.
class Pictures {
 public:
  /// Throws if one would replace an input. Touches nothing.
  Pictures(const Settings& settings, const Inputs& inputs, const Task& task, outputs::OutputFiles& files,
           int encoderThreads);

  [[nodiscard]] bool any() const { return settings_.keepsPictures() || saved_; }
  /// Whether all of the frame's files are there.
  [[nodiscard]] bool exist(std::size_t source, const Line& line) const;
  void open(bool resumesVersion1);

  /// On any thread. Writes the frame's files, and returns a picture for each of `videos`, which is empty unless it
  /// belongs there. Each texture is told the files that it was saved in.
  [[nodiscard]] std::vector<media::VideoPicture> make(const InputFrame& frame, const Result& result,
                                                      TextureValues& textures) const;
  /// On any thread, before `make` draws on the frame. Takes all of its lines, and requires `--crops`.
  void crop(const InputFrame& frame, std::span<const Line> lines) const;
  [[nodiscard]] std::vector<DrawnVideos*> videos();

 private:
  [[nodiscard]] std::filesystem::path savedFile(std::size_t source, int frame, const std::string& texture,
                                                const std::string& type) const;
  [[nodiscard]] std::filesystem::path cropFile(std::size_t source, int frame, std::size_t number) const;
  [[nodiscard]] std::vector<std::string> typesFor(const std::string& texture) const;
  void write(const OutputTree& tree, const std::filesystem::path& file, std::string_view bytes) const;
  void save(const InputFrame& frame, TextureValues& textures) const;
  [[nodiscard]] media::VideoPicture drawn(const InputFrame& frame, const Result& result,
                                          const TextureValues& textures) const;

  const Settings& settings_;
  const Inputs& inputs_;
  const Spec& spec_;
  outputs::OutputFiles& files_;
  std::optional<Copies> drawings_;
  std::optional<Copies> redactions_;
  std::optional<OutputTree> saved_;
  std::optional<OutputTree> crops_;
  bool resumesVersion1_ = false;
};

}  // namespace fragsight::batch
