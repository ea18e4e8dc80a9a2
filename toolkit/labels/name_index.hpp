#pragma once

#include <compare>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <tuple>

#include "toolkit/labels/image_name.hpp"

namespace fragsight::labels {

/// How well a label's name fits a file's. Greater is better, and earlier fields count first.
struct Fit {
  std::size_t sharedFolders = 0;
  bool sameExtension = false;
  bool sameDepth = false;  ///< The label's path starts at the folder that holds all the files.
  std::size_t sameSpelling = 0;

  friend std::strong_ordering operator<=>(const Fit&, const Fit&) = default;
};

/// Finds the files that a label's name fits best, in a time that does not grow with the files that share the name. It
/// narrows those down by one trait after another, and keeps each partition for the next search.
class NameIndex {
 public:
  struct Found {
    Fit fit;
    std::span<const std::size_t> files;  ///< Usually one or none. It lives as long as the index.
  };

  /// `labels` are all the names that will be sought.
  NameIndex(std::vector<ImageName> files, std::span<const ImageName> labels);

  Found find(const ImageName& label);
  [[nodiscard]] const ImageName& operator[](std::size_t file) const { return files_[file]; }

 private:
  using Group = std::vector<std::size_t>;
  enum class Trait { Folder, InNoFolder, InNoLabelledFolder, Extension, Depth, Spelling };

  /// `level` counts a path's parts from its end.
  [[nodiscard]] std::optional<std::string> valueOf(std::size_t file, Trait trait, std::size_t level) const;
  /// Moves to the files of the group that have this value, if any has.
  bool narrow(const Group*& group, Trait trait, const std::string& wanted = {}, std::size_t level = 0);

  std::vector<ImageName> files_;
  std::map<std::pair<std::string, int>, Group> byKey_;
  std::map<std::tuple<const Group*, Trait, std::size_t>, std::map<std::string, Group>> partitions_;
  std::set<std::string> fileFolders_;
  std::set<std::string> labelFolders_;
  std::size_t rootDepth_ = std::string::npos;
};

}  // namespace fragsight::labels
