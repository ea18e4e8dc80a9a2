#pragma once

#include <fragsight/object_detector.hpp>

#include "passes/nn/batcher.hpp"

namespace fragsight {

/// Google's MoveNet for one person, as it is published or as its trunk alone. Every call requires a scope.
class MoveNet {
 public:
  static bool recognises(const NetworkModel& model);

  /// Requires a model that it recognises.
  MoveNet(engine::Workspace& workspace, const NetworkModel& model, const ObjectOptions& options);

  /// The square around a person's box that the network looks at.
  [[nodiscard]] nn::Crop cropAround(const cv::Rect2f& box) const;
  /// The square that just holds a whole picture.
  [[nodiscard]] nn::Crop cropOf(cv::Size picture) const;
  /// Takes the numbers that the batcher gave for the crop.
  static std::vector<Keypoint> keypointsIn(const nn::Crop& crop, std::span<const float> numbers);

  [[nodiscard]] nn::Batcher& batcher() { return batcher_; }

 private:
  [[nodiscard]] nn::Crop squareAround(const cv::Rect2f& box, float enlargement) const;
  void decodeTrunk(nn::BatchOutputs& outputs);

  cv::Size size_;
  engine::Texture centres_;
  engine::Texture peaks_;
  nn::Batcher batcher_;
};

}  // namespace fragsight
