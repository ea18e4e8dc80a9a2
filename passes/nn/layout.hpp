#pragma once

#include <opencv2/core/types.hpp>

#include "engine/arithmetic.hpp"
#include "passes/nn/shape.hpp"

namespace fragsight::nn {

/// Shaders work on groups of so many neighbours along one axis, which for images is the channels.
constexpr int kLanes = 8;
constexpr int kTexelBytes = 16;

/// How a tensor lies in texels of four words, in a buffer or in a texture. shaders/nn/groups.glsl has the other side.
///
/// An item is what one thread computes: a group at each pixel of a tile. Its texels lie in separate planes, which are a
/// texture's layers or follow one another. Items are in the order of the tensor's axes.
struct Layout {
  static constexpr int kFlat = -1;

  int lane = kFlat;   ///< This axis is in groups. A flat tensor has four floats to a texel, in plain order.
  bool half = false;  ///< A group then takes one texel, and otherwise two.
  cv::Size tile{1, 1};

  [[nodiscard]] int planes() const { return lane == kFlat ? 1 : tile.area() * (half ? 1 : 2); }

  /// The number of items along each axis.
  [[nodiscard]] Shape grid(Shape shape) const {
    shape[lane] = divideUp(shape[lane], kLanes);
    if (tile.area() > 1) shape = {shape[0], shape[1], divideUp(shape[2], tile.height), divideUp(shape[3], tile.width)};
    return shape;
  }

  [[nodiscard]] int items(const Shape& shape, int batch) const {
    if (lane == kFlat) return divideUp(lengthOf(volumeOf(shape) * batch), 4);
    return lengthOf(volumeOf(grid(shape)) * batch);
  }
};

/// Where a run of texels lies in a texture: in columns four wide, each filled row by row. Any 4x4 fragments then work
/// on neighbours, and even a small tensor is wide enough for several of llvmpipe's threads.
struct Sheet {
  explicit Sheet(int texels) {
    constexpr int kWidth = 512;
    while (std::int64_t{std::max(kWidth, 1 << shift)} << shift < texels) ++shift;
    size = {4 * divideUp(texels, 4 << shift), 1 << shift};
  }

  [[nodiscard]] cv::Point placeOf(int texel) const {
    return {(texel >> (shift + 2)) * 4 + (texel & 3), (texel >> 2) & (size.height - 1)};
  }

  int shift = 2;  ///< The height is two to this power.
  cv::Size size;
};

}  // namespace fragsight::nn
