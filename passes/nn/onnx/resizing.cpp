// Resize and Upsample, as a table of taps for each axis.
#include <algorithm>
#include <cmath>

#include "passes/nn/onnx/operators.hpp"

namespace fragsight::nn::onnx {
namespace {

struct Stretch {
  int from;
  int to;
  float scale;
};

/// Where an index of the result lies in the input. It is in floats, as other runtimes have it, so that ties fall alike.
float sourceOf(const std::string& mode, const Stretch& stretch, int index) {
  const auto x = static_cast<float>(index);
  const auto from = static_cast<float>(stretch.from);
  const float exact = stretch.scale * from;
  const float centred = (x + 0.5F) / stretch.scale - 0.5F;
  if (mode == "asymmetric") return x / stretch.scale;
  if (mode == "half_pixel") return centred;
  if (mode == "pytorch_half_pixel") return stretch.to > 1 ? centred : 0;
  if (mode == "half_pixel_symmetric") return from / 2 * (1 - static_cast<float>(stretch.to) / exact) + centred;
  if (mode == "tf_half_pixel_for_nn") return (x + 0.5F) / stretch.scale;
  require(mode == "align_corners", "its coordinate_transformation_mode is unknown");
  return stretch.to > 1 ? x * (from - 1) / static_cast<float>(stretch.to - 1) : 0;
}

float nearestTo(const std::string& rounding, float place) {
  if (rounding == "floor") return std::floor(place);
  if (rounding == "ceil") return std::ceil(place);
  if (rounding == "round_prefer_ceil") return std::floor(place + 0.5F);
  require(rounding == "round_prefer_floor", "its nearest_mode is unknown");
  return std::ceil(place - 0.5F);
}

/// This is Keys's cubic kernel.
double cubicWeight(double distance, double a) {
  if (distance <= 1) return ((a + 2) * distance - (a + 3)) * distance * distance + 1;
  return distance < 2 ? ((distance - 5) * distance + 8) * distance * a - 4 * a : 0;
}

Id interpolate(Call& call, Id input, int axis, const Stretch& stretch, const std::string& mapping) {
  const std::string mode = call.text("mode", "");
  const auto last = static_cast<float>(stretch.from - 1);
  std::vector<float> table;
  const bool cubic = mode == "cubic";
  require(cubic || mode == "linear" || mode == "bilinear", "its mode is unknown");
  const double widening = call.integer("antialias", 0) != 0 ? std::max(1.0 / stretch.scale, 1.0) : 1;
  const double radius = (cubic ? 2 : 1) * widening;
  require(radius <= 1024, "it shrinks too much");
  const int taps = static_cast<int>(std::ceil(2 * radius));
  const double a = call.real("cubic_coeff_a", -0.75F);
  const bool excludes = call.integer("exclude_outside", 0) != 0;
  table.reserve(tableSize(2.0 * taps * stretch.to));
  for (int i = 0; i < stretch.to; ++i) {
    const double place = sourceOf(mapping, stretch, i);
    double total = 0;
    for (int tap = 1; tap <= taps; ++tap) {
      const auto index = static_cast<float>(std::floor(place - radius) + tap);
      const double distance = std::abs(index - place) / widening;
      double weight = cubic ? cubicWeight(distance, a) : std::max(1 - distance, 0.0);
      if (excludes && (index < 0 || index > last)) weight = 0;
      total += weight;
      table.insert(table.end(), {std::clamp(index, 0.0F, last), static_cast<float>(weight)});
    }
    for (int tap = 0; tap < taps; ++tap) table[table.size() - 1 - std::size_t{2} * tap] /= static_cast<float>(total);
  }
  return call.graph.resample(input, axis, taps, std::move(table));
}

Id resizeAxis(Call& call, Id input, int axis, const Stretch& stretch) {
  require(stretch.from > 0 && stretch.scale > 0, "it has an empty axis, or a scale that is not positive");
  const bool old = call.opset < 11 || call.step.op == "Upsample";
  const std::string mapping = call.text("coordinate_transformation_mode", old ? "asymmetric" : "half_pixel");
  if (call.text("mode", "nearest") != "nearest") return interpolate(call, input, axis, stretch, mapping);
  const char* const oldRounding = stretch.scale < 1 ? "ceil" : "floor";
  const std::string rounding = call.text("nearest_mode", old ? oldRounding : "round_prefer_floor");
  const auto last = static_cast<float>(stretch.from - 1);
  std::vector<float> table;
  table.reserve(tableSize(2.0 * stretch.to));
  for (int i = 0; i < stretch.to; ++i)
    table.insert(table.end(), {std::clamp(nearestTo(rounding, sourceOf(mapping, stretch, i)), 0.0F, last), 1});
  return call.graph.resample(input, axis, 1, std::move(table));
}

std::vector<Stretch> stretchesOf(const Call& call, const std::vector<int>& axes) {
  const Shape shape = call.shape();
  std::vector<double> scales = call.reals("scales", call.inputs.size() == 2 ? 1 : 2);
  const std::vector<int> sizes = call.integers("", 3);
  require((sizes.empty() ? scales.size() : sizes.size()) == axes.size(), "it lacks a scale or a size for each axis");
  std::vector<Stretch> stretches;
  for (std::size_t i = 0; i < axes.size(); ++i) {
    const auto from = static_cast<float>(shape[axes[i]]);
    const float scale = sizes.empty() ? static_cast<float>(scales[i]) : static_cast<float>(sizes[i]) / from;
    stretches.push_back({shape[axes[i]], lengthOf(sizes.empty() ? std::floor(scale * from) : 1.0 * sizes[i]), scale});
  }
  const std::string policy = call.text("keep_aspect_ratio_policy", "stretch");
  if (sizes.empty() || policy == "stretch") return stretches;
  const auto [least, most] = std::ranges::minmax(stretches, {}, &Stretch::scale);
  for (Stretch& stretch : stretches) {
    stretch.scale = (policy == "not_larger" ? least : most).scale;
    stretch.to = lengthOf(std::round(stretch.scale * static_cast<float>(stretch.from)));
  }
  return stretches;
}

Id lowerResize(Call& call) {
  const std::vector<int> axes =
      call.step.attribute("axes") != nullptr ? call.axes(call.integers("axes")) : axesFrom(0, call.rank());
  const std::vector<Stretch> stretches = stretchesOf(call, axes);
  Id result = call.in(0);
  // Along the rows first, which is the order that leaves a stored step in between the least to do.
  for (std::size_t i = axes.size(); i-- > 0;) {
    if (stretches[i].scale != 1) result = resizeAxis(call, result, axes[i], stretches[i]);
  }
  return result;
}

}  // namespace

void addResizing(Operators& operators) {
  operators.insert({{"Resize", {lowerResize, 1}}, {"Upsample", {lowerResize, 1}}});
}

}  // namespace fragsight::nn::onnx
