#pragma once

#include "toolkit/batch/inputs.hpp"

namespace fragsight::batch {

/// A folder laid out like the inputs' own, in which each input has a name to itself, the same in every shard.
class OutputTree {
 public:
  /// From an input's relative path to that of its output.
  using Naming = std::function<std::filesystem::path(const std::filesystem::path& relative, media::Source::Kind kind)>;
  /// It is told of two different inputs that would have one name. Without it, the second gains a number.
  using OnClash = std::function<void(std::size_t first, std::size_t second)>;

  /// Touches nothing.
  OutputTree(std::filesystem::path folder, const Inputs& inputs, Naming naming, const OnClash& onClash = {});

  [[nodiscard]] const std::filesystem::path& folder() const { return folder_; }
  [[nodiscard]] std::filesystem::path operator[](std::size_t source) const;
  /// Whether version 0.1.0 made the folder. It kept no list of the files that it wrote.
  [[nodiscard]] bool madeByVersion1() const { return madeByVersion1_; }

  /// Throws if the run reads that file.
  void requireNotInput(const std::filesystem::path& file) const;

 private:
  std::filesystem::path folder_;
  const Inputs* inputs_;
  Naming naming_;
  bool madeByVersion1_;
  std::map<std::size_t, std::filesystem::path> renamed_;
};

/// For a file of one frame of an input whose own name in an output tree is `name`: "a.mp4_000007" for frame 7.
std::string frameName(const std::filesystem::path& name, media::Source::Kind kind, int frame);

/// Whether anything has that name, even a link that leads nowhere.
bool isTaken(const std::filesystem::path& file);

}  // namespace fragsight::batch
