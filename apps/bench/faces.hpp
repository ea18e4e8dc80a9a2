#pragma once

#include <opencv2/core/mat.hpp>
#include <string>
#include <vector>

#include "apps/bench/settings.hpp"

namespace fragsight::bench {

struct FaceCases {
  std::vector<int> sizes{640, 480, 1920, 1080};  ///< Widths and heights by turns.
  std::vector<std::string> models{"paper", "default"};
  int stride = 4;
};

/// `picture` is BGR.
void benchmarkFaces(const BenchSettings& settings, const cv::Mat& picture, const FaceCases& cases);

}  // namespace fragsight::bench
