#include "passes/hog/peaks.hpp"

namespace fragsight {

HogPeaks::HogPeaks(engine::Workspace& workspace, const HogGeometry& geometry, bool localMaxima)
    : workspace_(&workspace),
      pass_(workspace, "peaks", "hog/peaks.glsl",
            engine::Defines()
                .flag("LOCAL_MAXIMA", localMaxima)
                .set("SITES_PER_GRAIN", HogLayout(geometry).grain.width / geometry.stride.width)) {}

void HogPeaks::plan(const ScanPlan& plan) {
  while (tiles_.size() < plan.sheets().size()) tiles_.emplace_back(workspace_->device());
  for (auto texture = tiles_.begin(); const Sheet& sheet : plan.sheets()) {
    cv::Mat_<cv::Vec4i> table(static_cast<int>(sheet.patches.size()), 3);
    for (int row = 0; const Patch& patch : sheet.patches) {
      const ScanPlan::Tile& tile = plan.tile(patch);
      const ScanPlan::Level& level = plan.levels()[tile.level];
      const cv::Point offset = plan.siteOffset(patch);
      table(row, 0) = cornersOf(tile.reported + offset);
      table(row, 1) = cornersOf(tile.scored + offset);
      table(row++, 2) = {offset.x, offset.y, level.firstWindow, level.windows.width};
    }
    (texture++)->assign(Format::RGBA32I, table);
  }
}

void HogPeaks::run(int sheet, const engine::Texture& scores, const engine::Texture& owners, float threshold,
                   const engine::AppendList& list) {
  pass_.run(workspace_->texture("peaks", {Format::R32F, scores.size()}), {{"scores", scores},
                                                                          {"owners", owners},
                                                                          {"tiles", tiles_[sheet]},
                                                                          {"threshold", threshold},
                                                                          {"ListCounter", list.counter()},
                                                                          {"ListEntries", list.entries()}});
}

}  // namespace fragsight
