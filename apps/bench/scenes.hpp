#pragma once

#include <opencv2/core/mat.hpp>

#include "apps/bench/settings.hpp"

namespace fragsight::bench {

struct SceneCases {
  std::optional<int> vectors;  ///< By default a million with CUDA, and else 20,000.
  int words = 4000;
};

/// Features and labels in batches, the nearest word beside PyTorch, and k-means.
void benchmarkScenes(const BenchSettings& settings, const cv::Mat& picture, const SceneCases& cases);

}  // namespace fragsight::bench
