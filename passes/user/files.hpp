#pragma once

#include <filesystem>
#include <map>
#include <set>
#include <string>

#include "passes/user/recipe.hpp"

namespace fragsight::user {

/// The files of one pipeline: itself, its includes and its lookups. Each is read once.
class Files {
 public:
  /// Each file's bytes, by its path.
  using Contents = std::map<std::string, std::string>;

  Files() = default;
  /// From the `contents` of an earlier reading, perhaps on another computer. The disk is not looked at.
  explicit Files(Contents contents) : contents_(std::move(contents)), onDisk_(false) {}

  Recipe readRecipe(const std::filesystem::path& file);

  [[nodiscard]] const Contents& contents() const { return contents_; }
  /// Whether they were found or not.
  [[nodiscard]] const std::set<std::filesystem::path>& sought() const { return sought_; }

 private:
  const std::string& read(const std::string& path, int mostMegabytes);
  std::optional<std::string> includedText(const std::string& path);

  Contents contents_;
  std::set<std::filesystem::path> sought_;
  bool onDisk_ = true;
};

}  // namespace fragsight::user
