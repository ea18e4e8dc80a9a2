#pragma once

#include <optional>
#include <span>
#include <vector>

#include <fragsight/hog_model.hpp>

#include "engine/pass.hpp"
#include "passes/hog/row_sums_kernel.hpp"

namespace fragsight {

/// From "features" to "scores", the SVM's margin for the window at each grid position.
///
/// A dot product for each window would fetch every feature once for each place in the window. Instead "row_sums" holds,
/// at each grid position, the product of the features to its right with every row of the weights, and a score adds one
/// sum from each grid position below it. Many weights are taken in chunks, and the scores ping-pong.
class HogClassifier {
 public:
  HogClassifier(engine::Workspace& workspace, const HogGeometry& geometry);

  /// Without the kernel, the weights become constants of the shaders, so the next run compiles.
  void setWeights(std::span<const float> weights, float bias);
  const engine::Texture& run(const engine::Texture& features);

 private:
  struct Chunk {
    cv::Rect part;                        ///< Of the window's grid.
    std::optional<engine::Pass> rowSums;  ///< Unless the kernel does its work.
    engine::Pass scores;
  };

  engine::Workspace* workspace_;
  cv::Size grid_;
  int depth_;
  cv::Size chunkSize_;
  std::optional<RowSumsKernel> kernel_;  ///< With it, the whole grid is one chunk.
  std::vector<Chunk> chunks_;
  float bias_ = 0;
};

}  // namespace fragsight
