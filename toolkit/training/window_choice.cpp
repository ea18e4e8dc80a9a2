#include "toolkit/training/window_choice.hpp"

#include <algorithm>
#include <cmath>

#include "engine/fail.hpp"
#include "toolkit/labels/text.hpp"

namespace fragsight::training {
namespace {

constexpr float kObjectInWindow = 0.75F;

void centreObject(HogModel& design, cv::Size2f object) {
  design.object = {cv::Point2f(cv::Size2f(design.geometry.window) - object) / 2, object};
}

void useCell(HogGeometry& geometry, int cell) {
  // A histogram grows with its cell's area.
  geometry.epsilon *= static_cast<float>(cell * cell) / static_cast<float>(geometry.cell.area());
  geometry.cell = geometry.stride = {cell, cell};
  geometry.block = geometry.cell * 2;
}

/// At least five cells along the side of a square object, or the box cannot be placed closely enough.
int cellFor(cv::Size2f object) {
  const float side = std::sqrt(object.area());
  if (side < 32) return 4;
  return side < 48 ? 6 : 8;
}

cv::Size2d sizeIn(const char* flag, const std::string& text, int minSide, int maxSide) {
  const std::vector<std::string_view> sides = labels::split(text, "xX");
  const cv::Size2d size(labels::numberIn(sides.front()).value_or(0), labels::numberIn(sides.back()).value_or(0));
  if (sides.size() != 2 || std::min(size.width, size.height) < minSide || std::max(size.width, size.height) > maxSide) {
    fail(ErrorKind::Argument, "{} is '{}'; it must be WIDTHxHEIGHT, such as 48x96, with sides from {} to {}", flag,
         text, minSide, maxSide);
  }
  return size;
}

}  // namespace

cv::Size parseWindow(const std::string& text) {
  const cv::Size2d size = sizeIn("--window", text, 16, 1024);
  if (std::fmod(size.width, 8) != 0 || std::fmod(size.height, 8) != 0)
    fail(ErrorKind::Argument, "the sides of --window must be multiples of 8");
  return size;
}

cv::Size2f parseObject(const std::string& text) { return sizeIn("--object", text, 4, 1000); }

HogModel designForCrops(HogModel design, const WindowOptions& fixed) {
  if (fixed.window) design.geometry.window = *fixed.window;
  const cv::Size2f window = design.geometry.window;
  if (fixed.object && (fixed.object->width > window.width || fixed.object->height > window.height))
    fail(ErrorKind::Argument, "--object must fit in the {}x{} window; give a larger --window", window.width,
         window.height);
  if (fixed.window || fixed.object) centreObject(design, fixed.object.value_or(window * kObjectInWindow));
  return design;
}

HogModel designForBoxes(HogModel design, std::span<const cv::Size2d> sizes, const WindowOptions& fixed) {
  // The side of a square of the object's area. A larger one only adds weights, which a few pictures cannot settle.
  constexpr double kMinSide = 20;
  constexpr double kMaxSide = 56;
  constexpr double kMaxAspect = 12;
  std::vector<double> aspects;
  std::vector<double> sides;
  for (const cv::Size2d& size : sizes) {
    aspects.push_back(size.aspectRatio());
    sides.push_back(std::sqrt(size.area()));
  }
  const double root = std::sqrt(std::clamp(quantile(aspects, 0.5), 1 / kMaxAspect, kMaxAspect));
  const cv::Size2d shape(root, 1 / root);
  if (fixed.window) {
    const double side = kObjectInWindow * std::min(fixed.window->width / root, fixed.window->height * root);
    return designForCrops(std::move(design), {fixed.window, fixed.object.value_or(shape * side)});
  }
  const double side = std::clamp(0.9 * quantile(sides, 0.05), kMinSide, kMaxSide);
  const cv::Size2f object = fixed.object.value_or(cv::Size(shape * side));
  const int cell = cellFor(object);
  useCell(design.geometry, cell);
  design.geometry.window = (cv::Size(object / static_cast<float>(cell)) + cv::Size(2, 2)) * cell;
  centreObject(design, object);
  return design;
}

double scaleOf(cv::Size2d box, const HogModel& design) { return std::sqrt(box.area() / design.object.area()); }

double quantile(std::vector<double> values, double part) {
  const auto place = values.begin() + static_cast<std::ptrdiff_t>(part * static_cast<double>(values.size()));
  std::ranges::nth_element(values, place);
  return *place;
}

}  // namespace fragsight::training
