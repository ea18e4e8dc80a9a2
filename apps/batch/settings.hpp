#pragma once

#include <limits>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "apps/media/codecs.hpp"

namespace fragsight::batch {

enum class ResultFormat { JsonLines, Csv, Coco, Mot, Yolo };

/// Of every `count` inputs, the one at `index`.
struct Shard {
  int index = 0;
  int count = 1;
};

/// docs/batches.md describes these.
struct Settings {
  std::vector<std::string> inputs;
  std::optional<std::string> list;
  Shard shard;
  int stride = 1;
  int frames = std::numeric_limits<int>::max();
  double maxMegapixels = media::kDefaultMegapixels;
  int threads = 1;

  std::string output;  ///< Empty for standard output.
  ResultFormat format = ResultFormat::JsonLines;
  std::optional<std::string> className;
  std::optional<std::string> cocoIds;
  bool yoloScores = false;
  std::optional<std::string> drawFolder;
  std::optional<std::string> saveFolder;  ///< For `Findings::save`.

  bool resume = false;
  /// The command and each option that shapes the results, by name. A run resumes only one that had the same.
  std::map<std::string, std::string> identity;
};

}  // namespace fragsight::batch
