#pragma once

#include <vector>

#include "engine/pass.hpp"
#include "engine/transfer.hpp"
#include "passes/hog/layout.hpp"
#include "passes/hog/scan_plan.hpp"

namespace fragsight {

/// The reduction: from "scores" to "peaks", and to a short list of window numbers with their scores.
class HogPeaks {
 public:
  /// With `localMaxima`, a window is listed only if it beats its eight neighbours in its level.
  HogPeaks(engine::Workspace& workspace, const HogGeometry& geometry, bool localMaxima);

  void plan(const ScanPlan& plan);
  void run(int page, const engine::Texture& scores, const engine::Texture& indexMap, float threshold,
           const engine::AppendList& list);

 private:
  engine::Workspace* workspace_;
  engine::Pass pass_;
  std::vector<engine::Texture> tileTables_;
};

}  // namespace fragsight
