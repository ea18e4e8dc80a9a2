#include "passes/fft/canvas.hpp"

#include "passes/fft/lengths.hpp"

namespace fragsight {
namespace {

void tabulate(const CanvasPlan& plan, const Sheet& sheet, Canvas::Tables& tables) {
  cv::Mat_<ushort> owners(plan.plane() / kTransformGrain, 0);
  cv::Mat_<cv::Vec4i> patches(static_cast<int>(sheet.patches.size()), 4);
  for (int row = 0; row < patches.rows; ++row) {
    const Patch& patch = sheet.patches[row];
    const auto& [image, valid, reported] = plan.tile(patch);
    const auto& [size, reduction] = plan.images()[image];
    const cv::Point offset = CanvasPlan::offsetOf(patch);
    owners(cv::Rect(patch.origin / kTransformGrain, patch.area.size() / kTransformGrain)) =
        static_cast<ushort>(row + 1);
    patches(row, 0) = cornersOf(valid + offset);
    patches(row, 1) = cornersOf(reported + offset);
    patches(row, 2) = {offset.x, offset.y, size.width, size.height};
    patches(row, 3) = {reduction, plan.firstPixels()[image], 0, 0};
  }
  tables.owners.assign(Format::R16UI, owners);
  tables.patches.assign(Format::RGBA32I, patches);
}

}  // namespace

Canvas::Canvas(engine::Workspace& workspace, const CanvasNeeds& needs, std::optional<Border> border)
    : workspace_(&workspace),
      needs_(needs),
      surrounded_(!border),
      surround_(workspace, "surround", "fft/surround.glsl"),
      paint_(workspace, "canvas", "fft/canvas.glsl",
             engine::Defines()
                 .flag("REFLECT", border == Border::Reflect)
                 .flag("REPLICATE", border == Border::Replicate)
                 .flag("LESS_SURROUND", surrounded_)) {}

const std::shared_ptr<const CanvasPlan>& Canvas::prepare(std::vector<CanvasImage> images) {
  if (plan_ && plan_->images() == images) return plan_;
  plan_.reset();  // Should the rest throw, the tables match no images.
  auto plan = std::make_shared<const CanvasPlan>(std::move(images), needs_);
  while (tables_.size() < plan->sheets().size()) tables_.emplace_back(workspace_->device());
  for (auto tables = tables_.begin(); const Sheet& sheet : plan->sheets()) tabulate(*plan, sheet, *tables++);
  plan_ = std::move(plan);
  return plan_;
}

const engine::Texture& Canvas::paint(const TextureView& frames, int channels, int sheet) {
  const Tables& tables = tables_[sheet];
  const bool folded = plan_->images().size() > 1 || frames.size != plan_->images().front().size;
  TextureView surround;
  if (surrounded_) {
    engine::Texture& colours = workspace_->texture("surround", {Format::RGBA32F, {tables.patches.size().height, 1}});
    surround_.variant(folded).run(colours, {{"frame", frames},
                                            {"storedWidth", frames.size.width},
                                            {"bottomUp", frames.bottomUp},
                                            {"patches", tables.patches}});
    surround = colours.view();
  }
  engine::Texture& canvas = workspace_->texture("canvas", {Format::RGBA32F, plan_->plane()});
  paint_.variant(folded).run(canvas, {{"frame", frames},
                                      {"storedWidth", frames.size.width},
                                      {"bottomUp", frames.bottomUp},
                                      {"owners", tables.owners},
                                      {"patches", tables.patches},
                                      {"surround", surround},
                                      {"channels", channels}});
  return canvas;
}

}  // namespace fragsight
