#include "passes/limbs/shapes.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "engine/fail.hpp"
#include "passes/fft/filter_bank.hpp"

namespace fragsight {

std::vector<LimbShape> shapesFor(const LimbOptions& options) {
  // The arms and legs of a person about 150 pixels tall.
  const std::vector<LimbSize> automatic{{20, 7}, {28, 10}, {36, 13}};
  const std::vector<LimbSize>& sizes = options.sizes.empty() ? automatic : options.sizes;
  requireRange("the number of sizes times angles", static_cast<double>(sizes.size()) * options.angles, 1, kMaxKernels);
  std::vector<LimbShape> shapes;
  for (const LimbSize& size : sizes) {
    requireRange("a limb's length", size.length, 4, 1000);
    requireRange("a limb's width", size.width, 2, 400);
    for (int step = 0; step < options.angles; ++step) {
      const double turn = static_cast<double>(step) / options.angles;
      const cv::Point2d along(std::cos(turn * std::numbers::pi), std::sin(turn * std::numbers::pi));
      shapes.push_back({size, static_cast<float>(180 * turn), along});
    }
  }
  return shapes;
}

CanvasImage canvasImageFor(cv::Size size, const LimbOptions& options) {
  if (!options.sizes.empty()) return {size};
  const double toFit = std::max(size.width / 320.0, size.height / 200.0);
  const double keepingStrips = std::min(size.width, size.height) / 60.0;
  return {size, std::max(1, cvRound(std::min(toFit, keepingStrips)))};
}

CanvasNeeds canvasNeedsOf(const std::vector<LimbShape>& shapes) {
  int reach = kMaximumRadius;
  int context = kMaximumRadius;
  for (const LimbShape& shape : shapes) {
    const auto [length, width] = shape.size;
    // A mask lies half a width to the side. Anti-aliasing adds under half a pixel, and interpolation under one.
    const cv::Point2f along(std::abs(shape.along.x), std::abs(shape.along.y));
    const cv::Point2f corner = along * (length / 2 + 0.5F) + cv::Point2f(along.y, along.x) * (width + 0.5F);
    reach = std::max(reach, cvCeil(std::max(corner.x, corner.y)));
    // As far as shaders/limbs/centring.glsl looks.
    context = std::max(context, cvCeil(std::hypot(length / 4, width / 3)) + 1);
  }
  reach = std::max(reach, context);
  return {{reach, reach}, context, static_cast<int>(shapes.size())};
}

}  // namespace fragsight
