#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace fragsight::nn {

using Shape = std::vector<int>;

constexpr int kMaxRank = 8;

inline int rankOf(const Shape& shape) { return static_cast<int>(shape.size()); }

/// The number of elements, as a double so that a hostile shape cannot overflow it.
double volumeOf(const Shape& shape);
/// The product of the axes from `first` to before `last`. Throws if an int cannot hold it.
int productOf(const Shape& shape, int first = 0, int last = kMaxRank);
/// Throws unless the number can be an axis's length.
int lengthOf(double length);

/// The shape of an elementwise result, by NumPy's rule. Throws if there is none.
Shape broadcast(const Shape& first, const Shape& second);

/// Such as "1x3x224x224", with "?" for an axis of any length.
std::string textOf(const Shape& shape);

/// Neighbouring axes of two shapes that hold the same elements. Axes of length 1 are in none.
struct AxisRun {
  std::vector<int> from, to;
};
/// The shortest runs, in order. Requires that the shapes have the same volume, and that it is not 0.
std::vector<AxisRun> runsBetween(const Shape& from, const Shape& to);

}  // namespace fragsight::nn
