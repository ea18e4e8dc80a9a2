#include "passes/hog/row_sums_kernel.hpp"

#include "engine/arithmetic.hpp"
#include "passes/hog/layout.hpp"

namespace fragsight {
namespace {

constexpr int kThreadLayers = 2;
constexpr int kThreadsAcross = 4;
constexpr int kThreadsDown = 32;

/// The texels of weights that one group holds, and the layers of groups.
cv::Size weightTexels(cv::Size grid, int depth) {
  return {roundUp(depth, 2) * grid.width * kThreadLayers, divideUp(grid.height, 4 * kThreadLayers)};
}

engine::Defines rowSumsDefines(cv::Size grid, int depth, int positions) {
  return engine::Defines()
      .set("THREADS_X", kThreadsAcross)
      .set("THREADS_Y", kThreadsDown)
      .set("POSITIONS", positions)
      .set("THREAD_LAYERS", kThreadLayers)
      .set("GROUP_LAYERS", weightTexels(grid, depth).height)
      .set("WORDS", divideUp(depth, 2))
      .set("COLUMNS", grid.width)
      .unroll("EACH_POSITION", positions)
      .unroll("EACH_THREAD_LAYER", kThreadLayers)
      .unroll("EACH_COLUMN", grid.width)
      .unroll("EACH_TEXEL", positions + grid.width - 1);
}

}  // namespace

bool RowSumsKernel::suits(cv::Size grid, int depth) {
  return grid.width <= 16 && grid.height <= 16 && weightTexels(grid, depth).width <= 32768 / 16;
}

RowSumsKernel::RowSumsKernel(engine::Workspace& workspace, cv::Size grid, int depth)
    : grid_(grid),
      depth_(depth),
      threadPositions_(workspace.device().hasManyRegisters() ? 4 : 2),
      weights_(workspace.device()),
      kernel_(workspace, "row_sums", "hog/row_sums_kernel.glsl", rowSumsDefines(grid, depth, threadPositions_)) {}

void RowSumsKernel::setWeights(std::span<const float> weights) {
  cv::Mat_<cv::Vec4f> table(weightTexels(grid_, depth_), cv::Vec4f());
  auto weight = weights.begin();
  for (int row = 0; row < grid_.height; ++row) {
    const int layer = row / 4;
    for (int column = 0; column < grid_.width; ++column) {
      for (int i = 0; i < depth_; ++i) {
        const int texel = (i * grid_.width + column) * kThreadLayers + layer % kThreadLayers;
        table(layer / kThreadLayers, texel)[row % 4] = *weight++ / kFeatureScale;
      }
    }
  }
  weights_.assign(Format::RGBA32F, table);
}

void RowSumsKernel::run(engine::Texture& sums, const engine::Texture& features) {
  const cv::Size groups(divideUp(sums.size().width, kThreadsAcross * threadPositions_) * weights_.size().height,
                        divideUp(sums.size().height, kThreadsDown));
  kernel_.run(sums, groups, {{"features", features}, {"weights", weights_}});
}

}  // namespace fragsight
