#pragma once

#include <span>

#include "engine/pass.hpp"

namespace fragsight {

/// Fills "row_sums" for a whole window in one go, with the weights as data.
class RowSumsKernel {
 public:
  /// Whether the sums fit in registers, and the weights in shared memory.
  static bool suits(cv::Size grid, int depth);

  RowSumsKernel(engine::Workspace& workspace, cv::Size grid, int depth);

  void setWeights(std::span<const float> weights);
  void run(engine::Texture& sums, const engine::Texture& features);

 private:
  cv::Size grid_;
  int depth_;
  int threadPositions_;
  engine::Texture weights_;
  engine::Kernel kernel_;
};

}  // namespace fragsight
