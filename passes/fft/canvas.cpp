#include "passes/fft/canvas.hpp"

#include "engine/format.hpp"
#include "passes/fft/lengths.hpp"

namespace fragsight {
namespace {

void tabulate(const CanvasPlan& plan, const AtlasPage& page, Canvas::Tables& tables) {
  cv::Mat_<ushort> indexMap(plan.plane() / kTransformAlignment, 0);
  cv::Mat_<cv::Vec4i> tiles(static_cast<int>(page.tiles.size()), 4);
  for (int row = 0; row < tiles.rows; ++row) {
    const AtlasTile& tile = page.tiles[row];
    const auto& [image, valid, reported] = plan.regionOf(tile);
    const auto& [size, reduction] = plan.images()[image];
    const cv::Point offset = CanvasPlan::offsetOf(tile);
    indexMap(cv::Rect(tile.origin / kTransformAlignment, tile.area.size() / kTransformAlignment)) =
        static_cast<ushort>(row + 1);
    tiles(row, 0) = cornersOf(valid + offset);
    tiles(row, 1) = cornersOf(reported + offset);
    tiles(row, 2) = {offset.x, offset.y, size.width, size.height};
    tiles(row, 3) = {reduction, plan.firstPixels()[image], 0, 0};
  }
  tables.indexMap.assign(Format::R16UI, indexMap);
  tables.tiles.assign(Format::RGBA32I, tiles);
}

engine::Defines definesFor(const Canvas::Beyond& beyond) {
  const auto* surround = std::get_if<Canvas::Surround>(&beyond);
  const Border border = surround == nullptr ? std::get<Border>(beyond) : Border::Zero;
  return engine::Defines()
      .flag("REFLECT", border == Border::Reflect)
      .flag("REPLICATE", border == Border::Replicate)
      .set("SURROUND_SPACING", surround == nullptr ? 0 : surround->spacing)
      .unroll("EACH_THIRD", 3);
}

}  // namespace

Canvas::Canvas(engine::Workspace& workspace, const CanvasNeeds& needs, const Beyond& beyond)
    : workspace_(&workspace),
      needs_(needs),
      paint_(workspace, "canvas", "fft/canvas.glsl", definesFor(beyond).flag("SUMMED", false)),
      paintSums_(workspace, "canvas", "fft/canvas.glsl", definesFor(beyond).flag("SUMMED", true)) {}

const std::shared_ptr<const CanvasPlan>& Canvas::prepare(std::vector<CanvasImage> images) {
  if (plan_ && plan_->images() == images) return plan_;
  plan_.reset();  // Should the rest throw, the tables match no images.
  auto plan = std::make_shared<const CanvasPlan>(std::move(images), needs_);
  while (tables_.size() < plan->pages().size()) tables_.emplace_back(workspace_->device());
  for (auto tables = tables_.begin(); const AtlasPage& page : plan->pages()) tabulate(*plan, page, *tables++);
  plan_ = std::move(plan);
  return plan_;
}

const engine::Texture& Canvas::paint(const TextureView& frames, int channels, int page) {
  const Tables& tables = tables_[page];
  const bool folded = plan_->images().size() > 1 || frames.size != plan_->images().front().size;
  engine::Texture& canvas = workspace_->texture("canvas", {Format::RGBA32F, plan_->plane()});
  if (frames.format == Format::R16UI) {
    paintSums_.run(canvas,
                   {{"frame", frames}, {"indexMap", tables.indexMap}, {"tiles", tables.tiles}, {"channels", channels}});
    return canvas;
  }
  paint_.variant(folded).run(canvas, {{"frame", frames},
                                      {"storedWidth", frames.size.width},
                                      {"bottomUp", frames.bottomUp},
                                      {"wholeLevels", CV_MAT_DEPTH(engine::traitsOf(frames.format).matType) == CV_8U},
                                      {"indexMap", tables.indexMap},
                                      {"tiles", tables.tiles},
                                      {"channels", channels}});
  return canvas;
}

}  // namespace fragsight
