#include <fragsight/hog_model.hpp>

#include <algorithm>
#include <cmath>
#include <opencv2/core.hpp>

#include "engine/fail.hpp"
#include "passes/hog/layout.hpp"

namespace fragsight {
namespace {

void requireSides(const std::string& name, cv::Size size, int most) {
  requireRange(("the width of the " + name).c_str(), size.width, 1, most);
  requireRange(("the height of the " + name).c_str(), size.height, 1, most);
}

bool divides(cv::Size part, cv::Size whole) { return whole.width % part.width == 0 && whole.height % part.height == 0; }

void require(bool holds, const char* rule) {
  if (!holds) fail(ErrorKind::Argument, "{}", rule);
}

}  // namespace

cv::Size HogGeometry::grid() const {
  const cv::Size unit = norm == HogNorm::PerCell ? cell : block;
  return {(window.width - unit.width) / stride.width + 1, (window.height - unit.height) / stride.height + 1};
}

int HogGeometry::depth() const {
  // Signed and unsigned bins, block energies, patterns, colour, and two comparisons with each of four neighbours.
  if (norm == HogNorm::PerCell) return bins + bins / 2 + 4 + kPatterns + 5 + 2 * 4;
  return block.area() / cell.area() * bins;
}

void HogGeometry::check() const {
  requireSides("window", window, 1024);
  requireSides("cell", cell, 64);
  requireSides("block", block, 128);
  requireSides("stride", stride, 64);
  requireRange("bins", bins, 1, 64);
  requireRange("clip", clip, 1e-3, 1e6);
  requireRange("sigma", sigma, 0.1, 1e6);
  requireRange("epsilon", epsilon, 1e-3, 1e6);
  require(border != Border::Zero, "the border must reflect or replicate");
  require(block.width <= window.width && block.height <= window.height, "the block must fit in the window");
  require(divides(cell, block), "the block must be a whole number of cells");
  require(divides(stride, window - block), "the window must be one block plus a whole number of strides");
  require(norm == HogNorm::L2Hys || stride == cell, "with this norm the stride must equal the cell");
  if (norm == HogNorm::PerCell) {
    require(gamma && signedBins && bins % 2 == 0, "the per-cell norm needs gamma and an even number of signed bins");
    require(divides({2, 2}, cell) && block == cell * 2, "the per-cell norm needs even cells, in blocks of 2x2");
  }
  requireRange("the number of features in a block", depth(), 1, 512);
}

void HogModel::check() const {
  geometry.check();
  const std::size_t needed = static_cast<std::size_t>(geometry.grid().area()) * geometry.depth();
  if (weights.size() != needed) {
    fail(ErrorKind::Argument, "there are {} weights, and the geometry needs {}", weights.size(), needed);
  }
  const auto finite = [](float value) { return std::isfinite(value); };
  require(std::ranges::all_of(weights, finite) && finite(bias) && finite(threshold),
          "the weights, bias and threshold must be finite");
  // No feature is much over 1, so within this bound no score leaves the range of a float.
  require(cv::norm(weights, cv::NORM_L1) + std::abs(bias) < 1e30,
          "the weights are so large that scores would overflow");
  requireRange("the scale step", scaleStep, 1.01, 4);
  const cv::Size2f window = geometry.window;
  require(object.x >= 0 && object.y >= 0 && object.width >= 1 && object.height >= 1 && object.br().x <= window.width &&
              object.br().y <= window.height,
          "the object's box must lie in the window, and be at least a pixel wide and high");
  requireRange("the minimum size", minSize.value_or(object.height), object.height / 16, 1e6);
}

}  // namespace fragsight
