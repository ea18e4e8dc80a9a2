#pragma once

#include <opencv2/core/mat.hpp>
#include <string>
#include <vector>

#include "apps/bench/settings.hpp"

namespace fragsight::bench {

struct ShaderCases {
  std::vector<int> sizes{1920, 1080};  ///< Widths and heights by turns.
  std::vector<std::string> pipelines{"assets/pipelines/gaussian.glsl", "assets/pipelines/canny.glsl",
                                     "assets/pipelines/distance.glsl", "assets/pipelines/background.glsl",
                                     "assets/pipelines/glow.glsl"};
  int chain = 200;  ///< How many passes the overhead is measured over.
};

/// `picture` is BGR.
void benchmarkShaders(const BenchSettings& settings, const cv::Mat& picture, const ShaderCases& cases);

}  // namespace fragsight::bench
