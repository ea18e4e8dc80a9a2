#pragma once

#include <vector>

#include "passes/cnn/head.hpp"

namespace fragsight {

/// A correlation without padding, a bias and the activation. Then, if it pools: the mean or the maximum of each
/// 2x2, a gain and a bias for each channel, and the activation again.
struct NetworkLayer {
  int inputs = 1;
  int channels = 1;
  int kernel = 1;
  Activation activation = Activation::None;
  Pooling pooling = Pooling::None;
  std::vector<float> weights{};  ///< By channel, input, row and column.
  std::vector<float> bias{};
  std::vector<float> poolingGain{};
  std::vector<float> poolingBias{};
};

/// The first layer sees (pixel - 128) / 64.
struct FaceNetwork {
  std::vector<NetworkLayer> layers;
  Head head = Head::Direct;
  float faceSize = 24;     ///< The side of the face in a window's middle.
  float halfEvidence = 1;  ///< What scores 0.5.
  float threshold = 0.5F;
  double scaleStep = 1.5;

  /// The side of the pixels that give one output.
  [[nodiscard]] int window() const;
  /// Between windows, if every pooling keeps one of its four offsets.
  [[nodiscard]] int widestStride() const;
  /// Throws, naming the layer or field, unless a detector can run it.
  void check() const;
};

class FaceModel;

/// Throws unless `check` passes.
FaceModel modelOf(FaceNetwork network);
const FaceNetwork& networkOf(const FaceModel& model);

}  // namespace fragsight
