#pragma once

#include "apps/training/examples.hpp"

namespace fragsight::training {

/// All that a user says to train a detector: `images` and `boxes`, or else `positives` and `negatives`.
struct DetectorJob {
  std::string images{};
  std::string positives{};
  std::string negatives{};
  std::string boxes{};
  labels::ClassChoice classes{};
  labels::Unlisted unlisted = labels::Unlisted::Skip;
  bool paper = false;
  std::optional<std::string> window{};  ///< WIDTHxHEIGHT, as is the next.
  std::optional<std::string> object{};
  std::optional<int> jitters{};  ///< In place of the trainer's. By default it suits the number of boxes.
  std::optional<int> device{};
  TrainerOptions trainer{};
  /// Learns of the files that will be read, before the slow part, and may throw.
  std::function<void(std::initializer_list<Paths>)> admit = [](std::initializer_list<Paths> /*inputs*/) {};
};

HogModel trainDetector(DetectorJob job);

}  // namespace fragsight::training
