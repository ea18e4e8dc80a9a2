#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace fragsight::media {

/// A file that marks a folder as one that a run made for its output.
constexpr const char* kOutputMarker = ".fragsight-output";

struct Source {
  enum class Kind { Image, Video, Camera };

  Kind kind = Kind::Image;
  std::filesystem::path path;      ///< As the user gave it, or found under a folder that the user gave.
  std::filesystem::path relative;  ///< From that folder, or just the file's name.
  int camera = 0;
  std::string problem{};  ///< Set if it is known already that nothing can be read.
};

/// What one command-line input stands for. A folder gives its images and videos, at any depth, in natural order;
/// hidden files, files of other types and subfolders that hold `kOutputMarker` are passed over.
void forEachSource(const std::string& input, const std::function<void(const Source&)>& visit);
std::vector<Source> findSources(const std::string& input);

/// Runs of digits compare as numbers, so "frame2" comes before "frame10". Letter case only breaks ties.
bool naturallyBefore(std::string_view left, std::string_view right);

bool namesImageOrVideo(const std::filesystem::path& path);
std::string lowerCaseExtension(const std::filesystem::path& path);

/// Throws the system's reason if the file cannot be opened or is empty; decoders do not give it.
void requireReadable(const std::filesystem::path& path);

}  // namespace fragsight::media
