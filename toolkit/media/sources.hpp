#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "toolkit/media/file_types.hpp"
#include "toolkit/outputs/ledger.hpp"

namespace fragsight::media {

/// Version 0.1.0 put a file of this name into each folder that it made for its output.
constexpr const char* kOldOutputMarker = ".fragsight-output";

struct Source {
  /// A stream is a URL or a pipe.
  enum class Kind { Image, Video, Camera, Stream };

  Kind kind = Kind::Image;
  std::filesystem::path path;      ///< As the user gave it, or found under a folder. A URL lacks its password.
  std::filesystem::path relative;  ///< From that folder, or just the file's name.
  int camera = 0;
  std::string problem{};  ///< Set if it is known already that nothing can be read.
  std::string url{};      ///< It is whole, so it must never be shown. A pipe has none.
  bool named = false;     ///< Whether the user named it, and did not merely name its folder.

  [[nodiscard]] bool isFile() const { return kind == Kind::Image || kind == Kind::Video; }
};

/// Turns command-line inputs into sources, and counts what it passes over.
class SourceWalk {
 public:
  using Visit = std::function<void(const Source&)>;

  /// `outputFolders` are those that the run writes into.
  explicit SourceWalk(std::vector<std::filesystem::path> outputFolders = {})
      : outputFolders_(std::move(outputFolders)) {}

  /// A folder gives its images and videos, at any depth and in natural order, unless this walk has been there already.
  /// Hidden files, files of other types, and fragsight's own outputs in subfolders are passed over.
  void forEachSource(const std::string& input, const Visit& visit);
  /// Counts something that the caller passes over. The reason follows "3 files".
  void skip(const std::filesystem::path& path, bool isFolder, const char* reason);
  /// A sentence that counts those and gives the reasons. It is empty if there are none.
  [[nodiscard]] std::string passedOver() const;

 private:
  struct Count {
    std::size_t files = 0;
    std::size_t folders = 0;
    std::string example;
  };

  void walk(const std::filesystem::path& folder, const std::filesystem::path& relative, const Visit& visit);
  /// Each gives null if it is to be read.
  const char* reasonToSkipFile(const std::filesystem::directory_entry& file, bool inSubfolder);
  const char* reasonToSkipFolder(const std::filesystem::path& folder);

  std::vector<std::filesystem::path> outputFolders_;
  std::filesystem::path root_;
  std::set<std::filesystem::path> visited_;
  std::map<std::string, Count> skipped_;
  outputs::Ledger ledger_;
};

/// The sources of one input.
std::vector<Source> findSources(const std::string& input);

/// Gives their names in natural order, without the hidden ones.
std::vector<std::string> subfoldersOf(const std::filesystem::path& folder);

/// Runs of digits compare as numbers, so "frame2" comes before "frame10". Letter case only breaks ties.
bool naturallyBefore(std::string_view left, std::string_view right);

/// Throws the system's reason if the file cannot be opened or is empty; decoders do not give it.
void requireReadable(const std::filesystem::path& path);

}  // namespace fragsight::media
