#pragma once

#include <cstdint>

#include "passes/common/host_and_device.hpp"

// Haar features about a keypoint. Like boosting.hpp it is shared by the kernels and their fallback, and uses only
// operations that round alike on both, so that they agree to the bit.
namespace fragsight {

/// A keypoint, with its orientation as a unit vector.
struct Sample {
  float x, y;
  float scale;
  float cos, sin;
};

/// The difference across a square, in the keypoint's own frame and in units of its scale.
struct HaarFeature {
  float x, y;
  float reach;     ///< Half the square's side.
  float cos, sin;  ///< The direction of the difference.
};

struct IntegralView {
  const std::uint32_t* sums;  ///< In rows of `width + 1`.
  int width, height;          ///< The frame's; at least 2.
};

/// Past this a square's sums would overflow.
constexpr int kMaxReach = 1024;

/// Rounds down into the range. `low` is not negative.
FRAGSIGHT_HOST_AND_DEVICE inline int within(float value, int low, int high) {
  const int whole = static_cast<int>(value);
  const int raised = whole < low ? low : whole;
  return raised > high ? high : raised;
}

/// A feature in the image. Only its place turns with the keypoint: the square stays upright.
struct PlacedFeature {
  int x, y;  ///< The pixel corner at its centre.
  int reach;
  float acrossWeight, downWeight;  ///< They combine the upright differences into the turned one.
};

FRAGSIGHT_HOST_AND_DEVICE inline PlacedFeature place(const IntegralView& image, const HaarFeature& feature,
                                                     const Sample& sample) {
  const int room = (image.width < image.height ? image.width : image.height) / 2;
  const int reach = within(feature.reach * sample.scale + 0.5F, 1, room < kMaxReach ? room : kMaxReach);
  const float right = sample.scale * (feature.x * sample.cos - feature.y * sample.sin);
  const float down = sample.scale * (feature.x * sample.sin + feature.y * sample.cos);
  const float unit = 32 / static_cast<float>(reach * reach);
  return {within(sample.x + right + 1, reach, image.width - reach),
          within(sample.y + down + 1, reach, image.height - reach), reach,
          unit * (feature.cos * sample.cos - feature.sin * sample.sin),
          unit * (feature.cos * sample.sin + feature.sin * sample.cos)};
}

/// In 64ths of a grey level.
FRAGSIGHT_HOST_AND_DEVICE inline int responseOf(const IntegralView& image, const PlacedFeature& feature) {
  const int reach = feature.reach;
  const std::int64_t pitch = image.width + 1;
  const std::uint32_t* middle = image.sums + feature.y * pitch + feature.x;
  const std::uint32_t* top = middle - reach * pitch;
  const std::uint32_t* bottom = middle + reach * pitch;
  const auto across =
      static_cast<std::int32_t>(bottom[reach] - top[reach] + bottom[-reach] - top[-reach] - 2 * (bottom[0] - top[0]));
  const auto down = static_cast<std::int32_t>(bottom[reach] - bottom[-reach] + top[reach] - top[-reach] -
                                              2 * (middle[reach] - middle[-reach]));
  return static_cast<int>(static_cast<float>(across) * feature.acrossWeight +
                          static_cast<float>(down) * feature.downWeight);
}

/// What gives a sample's responses a mean magnitude of 1, whatever the light. `magnitudes` is their sum.
FRAGSIGHT_HOST_AND_DEVICE inline float contrastGain(int magnitudes, int features) {
  return static_cast<float>(features) / static_cast<float>(magnitudes + features);
}

}  // namespace fragsight
