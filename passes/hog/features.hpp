#pragma once

#include <optional>

#include "engine/pass.hpp"
#include "passes/hog/layout.hpp"

namespace fragsight {

/// From an atlas of pixels to "gradients", "histograms" and normalised "features".
class HogFeatures {
 public:
  HogFeatures(engine::Workspace& workspace, const HogGeometry& geometry);

  const engine::Texture& run(const engine::Texture& pyramid);

 private:
  const engine::Texture& vote(const engine::Texture& pyramid);

  engine::Workspace* workspace_;
  HogGeometry geometry_;
  HogLayout layout_;
  engine::Pass gradients_;
  engine::Pass histograms_;
  std::optional<engine::Kernel> fusedHistograms_;  ///< Replaces the two above where the geometry suits it.
  engine::Pass normalise_;
};

}  // namespace fragsight
