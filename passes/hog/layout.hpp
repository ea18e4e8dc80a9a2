#pragma once

#include <fragsight/hog_model.hpp>

namespace fragsight {

/// A texel of the texture "features" holds this many, each in 16 bits from 0 to 1.
constexpr int kFeaturesPerTexel = 8;
constexpr float kFeatureScale = 65535;

/// The kinds of local binary pattern that `PerCell` counts.
constexpr int kPatterns = 10;

/// How a geometry maps onto textures. From "histograms" on, each has a texel for every grid position: a point of the
/// atlas whose coordinates are multiples of the stride.
struct HogLayout {
  explicit HogLayout(const HogGeometry& geometry);

  /// The histograms at a grid position. `L2Hys` weighs pixels anew for each block, so it has a block's worth.
  cv::Size cells;
  cv::Size support;    ///< The pixels that vote at a grid position.
  cv::Size reach;      ///< The grid positions whose histograms make the features at one.
  cv::Size context;    ///< The pixels on each side of a window whose gradients bear on its features.
  cv::Size alignment;  ///< Tiles are whole multiples of this, so that they start on a grid position and on a texel.
  int votes;           ///< The values in one histogram.
};

}  // namespace fragsight
