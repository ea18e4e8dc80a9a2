#pragma once

#include <fragsight/scene_classifier.hpp>

#include "engine/cuda_status.hpp"
#include "passes/scenes/describer.hpp"
#include "tests/support/support.hpp"

namespace fragsight::test {

inline cv::Mat computeDescriptors(std::span<const cv::Mat> images, DescriptorKind kind, Executor executor, Cuda cuda) {
  const engine::Device::Scope scope(deviceOf(context()));
  engine::Workspace workspace(context(), {.executor = executor});
  const auto describer = makeSceneDescriber(workspace, kind, engine::resolveCuda(deviceOf(context()), cuda));
  return describer->describe(images).clone();
}

/// The strongest gradients that there can be, all one way, which give the largest sums.
inline cv::Mat stripes() {
  cv::Mat_<uchar> image(kSceneSide, kSceneSide);
  image.forEach([](uchar& level, const int* at) { level = (at[0] + at[1]) / 2 % 2 * 255; });
  return image;
}

}  // namespace fragsight::test
