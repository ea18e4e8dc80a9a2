#pragma once

#include <vector>

#include <fragsight/limb_finder.hpp>

#include "passes/core/texture_layout.hpp"
#include "passes/fft/canvas_plan.hpp"

namespace fragsight {

/// A maximum is the best of the pixels up to this far away in x and in y.
constexpr int kMaximumRadius = 4;

/// One size at one angle.
struct LimbShape {
  LimbSize size;
  float angle;
  cv::Point2f along;
};

/// Every size at every angle. Throws if an option is out of range.
std::vector<LimbShape> shapesFor(const LimbOptions& options);

/// Sizes that the user gave apply to the image itself. The automatic ones apply to it reduced to their scale.
CanvasImage canvasImageFor(cv::Size size, const LimbOptions& options);

CanvasNeeds canvasNeedsOf(const std::vector<LimbShape>& shapes);

}  // namespace fragsight
