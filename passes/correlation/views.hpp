#pragma once

#include <array>
#include <opencv2/core.hpp>
#include <span>
#include <vector>

#include "engine/program.hpp"

namespace fragsight::correlation {

/// A cell has this many pixels a side, and a view this many cells.
constexpr int kCell = 4;
constexpr int kGrid = 40;
/// Whatever its shape, an object fills this many cells a side in a near view, and half as many in a wide one.
constexpr int kObjectCells = 12;
/// The passes take this many views at a time.
constexpr int kMaxViews = 64;

/// A parallelogram in the frame.
struct Placement {
  cv::Point2f centre;
  cv::Matx22f axes;  ///< Its columns are the width and the height, as vectors.

  /// The side of a square of the same area.
  [[nodiscard]] float size() const { return static_cast<float>(std::sqrt(std::abs(cv::determinant(axes)))); }
  [[nodiscard]] Placement at(cv::Point2f place) const { return {place, axes}; }
};

/// A window of the frame around the place of an object, or around a place where it is sought.
struct View {
  Placement placement;
  int slot = 0;  ///< This is the object's place among the models.
  bool wide = false;
  float rate = 1;         ///< This says how much is learnt from it, from 0 to 1.
  cv::Vec2f sizeSteps{};  ///< The object is so many steps wider and higher than `placement`.
};

/// Some views, as shaders/correlation/views.glsl reads them.
class ViewList {
 public:
  /// Requires from 1 to `kMaxViews`.
  explicit ViewList(std::span<const View> views);

  [[nodiscard]] int size() const { return size_; }
  /// The list's arguments, followed by the others.
  [[nodiscard]] std::vector<engine::Argument> with(engine::Arguments others) const;

 private:
  std::array<cv::Vec4f, std::size_t{3} * kMaxViews> vectors_{};
  int size_;
};

/// The constants above, for shaders.
engine::Defines viewDefines();

}  // namespace fragsight::correlation
