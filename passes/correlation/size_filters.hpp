#pragma once

#include "engine/transfer.hpp"
#include "passes/correlation/features.hpp"
#include "passes/correlation/model_table.hpp"

namespace fragsight::correlation {

/// An object is sampled at this many widths, and at as many heights.
constexpr int kSizes = 16;

/// The placement, so many steps wider, and so many higher.
Placement resized(const Placement& placement, cv::Vec2f steps);

/// Finds how large objects are. Each has two of DSST's one-dimensional filters: one over its width and one over
/// its height. Filters over scale and aspect would both answer to a change of one side, and so overshoot.
class SizeFilters {
 public:
  explicit SizeFilters(engine::Workspace& workspace);

  /// Forgets what a slot knew, and learns the object that the view shows.
  void begin(const TextureView& frame, const View& view);
  /// Returns each object's steps from its view. Requires at most `kMaxViews`.
  std::vector<cv::Vec2f> measure(const TextureView& frame, std::span<const View> views);
  /// Learns from the samples that were measured last. Requires the same views, but for their rates and steps.
  void learn(std::span<const View> views);

 private:
  /// A row for the width and one for the height, with a column for each frequency.
  using Energies = cv::Matx<float, 2, kSizes>;

  void learnAt(std::span<const View> views, float learningRate);

  engine::Workspace* workspace_;
  CellFeatures features_;
  ModelTable numerators_;
  std::vector<Energies> denominators_;  ///< There is one for each slot.
  std::vector<Energies> measured_;      ///< There is one for each view.
  engine::Pass transform_;
  engine::Pass multiply_;
  engine::Readback readback_;
};

}  // namespace fragsight::correlation
