#pragma once

#include <opencv2/core/mat.hpp>

#include "apps/bench/settings.hpp"

namespace fragsight::bench {

struct TrackerCases {
  std::vector<int> sizes{640, 480};
  int objects = 1;
  int endurance = 0;  ///< Frames over which to watch the memory.
};

/// Whole frames beside CSRT and SIFT with RANSAC, and the classifiers' update alone.
void benchmarkTracker(const BenchSettings& settings, const cv::Mat& picture, const TrackerCases& cases);

}  // namespace fragsight::bench
