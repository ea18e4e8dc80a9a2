#pragma once

#include "apps/bench/settings.hpp"

namespace fragsight::bench {

struct BatchCases {
  std::string folder;
  int repeats = 1;
  std::vector<std::string> commands{"people", "people-paper", "faces", "limbs", "scenes"};
};

/// Whole runs over a folder's images, beside the rate at which the same cores merely decode them, and that
/// of the GPU alone.
void benchmarkBatch(const BenchSettings& settings, const BatchCases& cases);

}  // namespace fragsight::bench
