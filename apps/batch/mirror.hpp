#pragma once

#include <functional>
#include <map>

#include "apps/batch/inputs.hpp"

namespace fragsight::batch {

/// A folder laid out like the inputs' own, in which each input has a name to itself, the same in every shard.
class Mirror {
 public:
  /// From an input's relative path to that of its output.
  using Naming = std::function<std::filesystem::path(const std::filesystem::path& relative, media::Source::Kind kind)>;

  /// Touches nothing. `reserved` is a name that no input gets.
  Mirror(std::filesystem::path folder, const Inputs& inputs, Naming naming, const std::string& reserved = {});

  /// Whether a run made the folder, so that what is in it is output and not the user's own.
  static bool madeByARun(const std::filesystem::path& folder);

  void create() const;
  [[nodiscard]] std::filesystem::path operator[](std::size_t source) const;

 private:
  std::filesystem::path folder_;
  const Inputs* inputs_;
  Naming naming_;
  std::map<std::size_t, std::filesystem::path> renamed_;
};

/// For a file of one frame of an input whose own name in a mirror is `name`: "clip_000007" for frame 7 of "clip".
std::string frameName(const std::filesystem::path& name, media::Source::Kind kind, int frame);

}  // namespace fragsight::batch
