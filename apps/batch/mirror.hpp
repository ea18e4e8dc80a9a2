#pragma once

#include <functional>
#include <map>
#include <memory>

#include "apps/batch/inputs.hpp"
#include "apps/batch/replacement.hpp"

namespace fragsight::batch {

/// A folder laid out like the inputs' own, in which each input has a name to itself, the same in every shard.
class Mirror {
 public:
  /// From an input's relative path to that of its output.
  using Naming = std::function<std::filesystem::path(const std::filesystem::path& relative, media::Source::Kind kind)>;

  /// Touches nothing. `resumed` if an earlier run with these inputs has found their names free. `reserved` is a name
  /// that no input gets.
  Mirror(std::filesystem::path folder, const Inputs& inputs, Naming naming, bool resumed,
         const std::string& reserved = {});

  /// Throws if the file is an input, or is there already and may be the user's own.
  void requireFree(const std::filesystem::path& file) const;

  /// To be held while the file is written. The user may have put it there since an earlier run found the name free.
  [[nodiscard]] std::unique_ptr<Replacement> protect(const std::filesystem::path& file) const;

  void create() const;
  [[nodiscard]] std::filesystem::path operator[](std::size_t source) const;

 private:
  std::filesystem::path folder_;
  const Inputs* inputs_;
  Naming naming_;
  bool resumed_;
  bool marked_;
  std::map<std::size_t, std::filesystem::path> renamed_;
};

/// For a file of one frame of an input whose own name in a mirror is `name`: "a.mp4_000007" for frame 7.
std::string frameName(const std::filesystem::path& name, media::Source::Kind kind, int frame);

}  // namespace fragsight::batch
