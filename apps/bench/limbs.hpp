#pragma once

#include <string>
#include <vector>

#include "apps/bench/settings.hpp"

namespace fragsight::bench {

struct LimbCases {
  std::vector<std::string> parts{"table1", "table2", "full", "small", "convolver"};
  std::vector<int> sizes{256, 256, 512, 512, 1024, 1024};  ///< For table1: widths and heights by turns.
  int shrink = 1;
};

/// Prints the times of the limb finder, the convolver and their peers, on a BGR picture resized for each case.
void benchmarkLimbs(const BenchSettings& settings, const cv::Mat& picture, const LimbCases& cases);

}  // namespace fragsight::bench
