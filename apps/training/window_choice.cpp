#include "apps/training/window_choice.hpp"

#include <algorithm>
#include <cmath>

#include "apps/labels/text.hpp"
#include "engine/fail.hpp"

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

cv::Size2d sizeIn(const char* flag, const std::string& text, int least, int most) {
  const std::vector<std::string_view> sides = labels::split(text, "xX");
  const cv::Size2d size(labels::numberIn(sides.front()).value_or(0), labels::numberIn(sides.back()).value_or(0));
  if (sides.size() != 2 || std::min(size.width, size.height) < least || std::max(size.width, size.height) > most) {
    fail(ErrorKind::Argument, "{} is '{}'; it must be WIDTHxHEIGHT, such as 48x96, with sides from {} to {}", flag,
         text, least, most);
  }
  return size;
}

}  // namespace

WindowWishes wishesFrom(const std::optional<std::string>& window, const std::optional<std::string>& object) {
  WindowWishes wishes;
  if (window) {
    const cv::Size2d size = sizeIn("--window", *window, 16, 1024);
    if (std::fmod(size.width, 8) != 0 || std::fmod(size.height, 8) != 0)
      fail(ErrorKind::Argument, "the sides of --window must be multiples of 8");
    wishes.window = cv::Size(size);
  }
  if (object) wishes.object = cv::Size2f(sizeIn("--object", *object, 4, 1000));
  return wishes;
}

HogModel designForCrops(HogModel design, const WindowWishes& wishes) {
  if (wishes.window) design.geometry.window = *wishes.window;
  const cv::Size2f window = design.geometry.window;
  if (wishes.object && (wishes.object->width > window.width || wishes.object->height > window.height))
    fail(ErrorKind::Argument, "--object must fit in the {}x{} window; give a larger --window", window.width,
         window.height);
  if (wishes.window || wishes.object) centreObject(design, wishes.object.value_or(window * kObjectInWindow));
  return design;
}

HogModel designForBoxes(HogModel design, std::span<const cv::Size2d> sizes, const WindowWishes& wishes) {
  // The side of a square of the object's area. A larger one only adds weights, which a few pictures cannot settle.
  constexpr double kLeastSide = 20;
  constexpr double kMostSide = 56;
  constexpr double kMostAspect = 12;
  std::vector<double> aspects;
  std::vector<double> sides;
  for (const cv::Size2d& size : sizes) {
    aspects.push_back(size.aspectRatio());
    sides.push_back(std::sqrt(size.area()));
  }
  const double root = std::sqrt(std::clamp(quantile(aspects, 0.5), 1 / kMostAspect, kMostAspect));
  const cv::Size2d shape(root, 1 / root);
  if (wishes.window) {
    const double side = kObjectInWindow * std::min(wishes.window->width / root, wishes.window->height * root);
    return designForCrops(std::move(design), {wishes.window, wishes.object.value_or(shape * side)});
  }
  const double side = std::clamp(0.9 * quantile(sides, 0.05), kLeastSide, kMostSide);
  const cv::Size2f object = wishes.object.value_or(cv::Size(shape * side));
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
