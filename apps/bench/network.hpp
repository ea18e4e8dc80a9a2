#pragma once

#include <opencv2/core/mat.hpp>

#include "apps/bench/settings.hpp"

namespace fragsight::bench {

struct NetworkCases {
  std::vector<std::string> models;
  std::vector<int> size{};  ///< By default it is the model's own, or 640x640 if that takes any.
  int batch = 32;
  bool layers = false;
};

/// ONNX files, each from an image in host memory to its outputs there, and as a batch that stays on the device.
void benchmarkNetworks(const BenchSettings& settings, const cv::Mat& picture, const NetworkCases& cases);

}  // namespace fragsight::bench
