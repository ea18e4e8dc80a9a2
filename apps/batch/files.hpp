#pragma once

#include <cstdint>
#include <filesystem>
#include <set>
#include <string>

namespace fragsight::batch {

/// Files by identity, so that no link or other spelling gets one of them overwritten.
class FileSet {
 public:
  void add(const std::filesystem::path& path);
  [[nodiscard]] bool contains(const std::filesystem::path& path) const;

 private:
  std::set<std::pair<std::uint64_t, std::uint64_t>> files_;
};

/// For a result that takes long to make. Throws if it could not be written, or would replace an input.
void requireWritable(const std::filesystem::path& path, const FileSet& inputs);
/// Likewise, and if the name is a picture's or a video's, or a file there holds something other than a model.
void requireModelPath(const std::filesystem::path& path, const FileSet& inputs);

void makeFolder(const std::filesystem::path& folder);

/// A file's name as UTF-8. In one that is not, each byte outside ASCII is spelt \xNN, so that names stay distinct.
std::string asText(const std::string& name);

}  // namespace fragsight::batch
