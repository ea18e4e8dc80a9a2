#include "passes/nn/shape.hpp"

#include <algorithm>
#include <limits>

#include "engine/fail.hpp"

namespace fragsight::nn {

double volumeOf(const Shape& shape) {
  double volume = 1;
  for (const int length : shape) volume *= length;
  return volume;
}

int lengthOf(double length) {
  // Some room is left, so that rounding a length up cannot overflow.
  constexpr double kMaxLength = 2e9;
  const bool fits = length >= 0 && length <= kMaxLength;
  if (length < 0) fail(ErrorKind::Model, "a tensor would have an axis of {:g}; the input may be too small", length);
  if (!fits) fail(ErrorKind::Model, "a tensor would have {:g} values, past the limit of {:g}", length, kMaxLength);
  return static_cast<int>(length);
}

int productOf(const Shape& shape, int first, int last) {
  last = std::min(last, rankOf(shape));
  return lengthOf(volumeOf({shape.begin() + std::min(first, last), shape.begin() + last}));
}

Shape broadcast(const Shape& first, const Shape& second) {
  Shape result = first.size() >= second.size() ? first : second;
  const Shape& shorter = first.size() >= second.size() ? second : first;
  for (std::size_t axis = result.size() - shorter.size(); const int length : shorter) {
    int& own = result[axis++];
    if (own != 1 && length != 1 && own != length)
      fail(ErrorKind::Model, "the shapes {} and {} do not match", textOf(first), textOf(second));
    if (own == 1) own = length;
  }
  return result;
}

std::string textOf(const Shape& shape) {
  std::string text;
  for (const int length : shape) text.append(text.empty() ? "" : "x").append(length < 0 ? "?" : std::to_string(length));
  return shape.empty() ? "scalar" : text;
}

std::vector<AxisRun> runsBetween(const Shape& from, const Shape& to) {
  std::vector<AxisRun> runs;
  std::int64_t fromVolume = 1;
  std::int64_t toVolume = 1;
  for (int i = 0, j = 0; i < rankOf(from) || j < rankOf(to);) {
    const bool takesFrom = i < rankOf(from) && (fromVolume <= toVolume || j == rankOf(to));
    const int axis = takesFrom ? i++ : j++;
    const int length = (takesFrom ? from : to)[axis];
    if (length == 1) continue;
    if (fromVolume == toVolume) runs.emplace_back();
    (takesFrom ? runs.back().from : runs.back().to).push_back(axis);
    (takesFrom ? fromVolume : toVolume) *= length;
  }
  return runs;
}

}  // namespace fragsight::nn
