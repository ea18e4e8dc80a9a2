#include "passes/correlation/features.hpp"

#include "passes/core/frame_texture.hpp"

namespace fragsight::correlation {

CellFeatures::CellFeatures(engine::Workspace& workspace, Layout layout, engine::Defines defines)
    : workspace_(&workspace),
      layout_(std::move(layout)),
      defines_(std::move(
          defines.set("TILE_CELLS", layout_.tileCells).set("ROW_CELLS", layout_.tileCells * layout_.tiles.width))),
      cut_(workspace, layout_.prefix + "pixels", layout_.shader, defines_),
      vote_(workspace, layout_.prefix + "votes", "correlation/votes.glsl", defines_),
      gather_(workspace, layout_.prefix + "cells", "correlation/cells.glsl", defines_),
      normalise_(workspace, layout_.prefix + "features", "correlation/features.glsl", defines_) {}

const engine::Texture& CellFeatures::compute(const TextureView& frame, const ViewList& views,
                                             engine::Arguments others) {
  const cv::Size grid = cv::Size(layout_.tiles.width, layout_.tiles.height * views.size()) * layout_.tileCells;
  const auto texture = [&](const char* name, const engine::TextureShape& shape) -> engine::Texture& {
    return workspace_->texture(layout_.prefix + name, shape);
  };
  const std::array sampled{engine::SampledTexture{frame, true}};
  std::vector<engine::Argument> arguments = views.with({{"frame", std::span<const engine::SampledTexture>(sampled)},
                                                        {"frameSize", frame.size},
                                                        {"bottomUp", frame.bottomUp},
                                                        {"isColour", isColour(frame.format)}});
  arguments.insert(arguments.end(), others);
  engine::Texture& pixels = texture("pixels", {Format::RGBA8, grid * kCell});
  cut_.run(pixels, arguments);
  engine::Texture& votes = texture("votes", {Format::RGBA32F, grid * 2, 4});
  vote_.run(votes, {{"pixels", pixels}});
  engine::Texture& cells = texture("cells", {Format::RGBA32F, grid, 5});
  gather_.run(cells, {{"votes", votes}});
  engine::Texture& features = texture("features", {Format::RGBA32F, {4 * grid.width, grid.height}});
  normalise_.run(features, {{"cells", cells}});
  return features;
}

}  // namespace fragsight::correlation
