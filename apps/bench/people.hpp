#pragma once

#include <string>
#include <vector>

#include "apps/bench/settings.hpp"

namespace fragsight::bench {

struct PeopleCases {
  std::vector<int> sizes{384, 288, 640, 480, 1920, 1080};  ///< Widths and heights in turn.
  std::vector<std::string> models{"opencv", "paper", "default", "default-colour"};
  bool fromPython = false;
};

/// Prints the times of each case, and of OpenCV's `HOGDescriptor`, on a BGR picture resized to each size.
void benchmarkPeople(const BenchSettings& settings, const cv::Mat& picture, const PeopleCases& cases);

}  // namespace fragsight::bench
