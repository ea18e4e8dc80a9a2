#pragma once

#include <fragsight/training.hpp>

namespace fragsight::training {

/// What the program and Python are told to train a detector: `images` and `boxes`, or else `positives` and `negatives`.
struct DetectorJob {
  std::string images{};
  std::string positives{};
  std::string negatives{};
  std::string boxes{};
  std::vector<std::string> classes{};
  bool allClasses = false;
  UnlistedImages unlisted = UnlistedImages::Skip;
  std::optional<std::string> window{};  ///< WIDTHxHEIGHT, as is the next.
  std::optional<std::string> object{};
  std::optional<int> device{};
  DetectorTrainingOptions options{};
  /// Learns of the files that will be read, before the slow part, and may throw.
  std::function<void(std::span<const std::filesystem::path>)> admit = [](auto /*inputs*/) {};
};

/// Finds the job's files, and hands them to the public trainers.
HogModel runJob(const DetectorJob& job);

}  // namespace fragsight::training
