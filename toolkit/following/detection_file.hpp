#pragma once

#include <filesystem>
#include <functional>
#include <nlohmann/json_fwd.hpp>

namespace fragsight::following {

struct DetectionFile {
  std::string path;  ///< "-" is standard input.
  /// It is told whether the file is in MOTChallenge's format, before the first line.
  std::function<void(bool mot)> begin;
  /// It takes each frame as a line of fragsight's results, and where that is in the file. False stops the reading.
  std::function<bool(nlohmann::ordered_json& line, const std::string& origin)> take;
};

/// Reads JSON Lines, or MOTChallenge's rows. Only a file whose rows are out of order is held in memory.
/// Throws, naming the line, at the first that is neither.
void readDetections(const DetectionFile& file);

}  // namespace fragsight::following
