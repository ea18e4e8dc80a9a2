#include "passes/hog/peaks.hpp"

namespace fragsight {

HogPeaks::HogPeaks(engine::Workspace& workspace, const HogGeometry& geometry, bool localMaxima)
    : workspace_(&workspace),
      pass_(workspace, "peaks", "hog/peaks.glsl",
            engine::Defines()
                .flag("LOCAL_MAXIMA", localMaxima)
                .set("POSITIONS_PER_INDEX", HogLayout(geometry).alignment.width / geometry.stride.width)) {}

void HogPeaks::plan(const ScanPlan& plan) {
  while (tileTables_.size() < plan.pages().size()) tileTables_.emplace_back(workspace_->device());
  for (auto texture = tileTables_.begin(); const AtlasPage& page : plan.pages()) {
    cv::Mat_<cv::Vec4i> table(static_cast<int>(page.tiles.size()), 3);
    for (int row = 0; const AtlasTile& tile : page.tiles) {
      const ScanPlan::TileWindows& inTile = plan.windowsOf(tile);
      const ScanPlan::Level& level = plan.levels()[inTile.level];
      const cv::Point offset = plan.positionOffset(tile);
      table(row, 0) = cornersOf(inTile.reported + offset);
      table(row, 1) = cornersOf(inTile.scored + offset);
      table(row++, 2) = {offset.x, offset.y, level.firstWindow, level.windows.width};
    }
    (texture++)->assign(Format::RGBA32I, table);
  }
}

void HogPeaks::run(int page, const engine::Texture& scores, const engine::Texture& indexMap, float threshold,
                   const engine::AppendList& list) {
  pass_.run(workspace_->texture("peaks", {Format::R32F, scores.size()}), {{"scores", scores},
                                                                          {"indexMap", indexMap},
                                                                          {"tiles", tileTables_[page]},
                                                                          {"threshold", threshold},
                                                                          {"ListCounter", list.counter()},
                                                                          {"ListEntries", list.entries()}});
}

}  // namespace fragsight
