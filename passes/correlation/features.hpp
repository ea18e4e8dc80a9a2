#pragma once

#include "engine/pass.hpp"
#include "passes/correlation/views.hpp"

namespace fragsight::correlation {

/// Cuts tiles out of the frame, and gives each of their cells 16 features: HOG, texture, brightness and colour.
class CellFeatures {
 public:
  struct Layout {
    std::string prefix;  ///< The names of the passes and the textures start with this.
    std::string shader;  ///< This one cuts the tiles.
    int tileCells;       ///< A tile is a square of this side.
    cv::Size tiles;      ///< Each view has this many.
  };

  CellFeatures(engine::Workspace& workspace, Layout layout, engine::Defines defines);

  /// Returns four planes side by side, in which the views lie one below the other. `others` go to the layout's shader.
  const engine::Texture& compute(const TextureView& frame, const ViewList& views, engine::Arguments others = {});

  /// These are of the last call.
  [[nodiscard]] const engine::Texture& pixels() const { return workspace_->texture(layout_.prefix + "pixels"); }
  [[nodiscard]] const engine::Texture& cells() const { return workspace_->texture(layout_.prefix + "cells"); }

 private:
  engine::Workspace* workspace_;
  Layout layout_;
  engine::Defines defines_;
  engine::Pass cut_;
  engine::Pass vote_;
  engine::Pass gather_;
  engine::Pass normalise_;
};

}  // namespace fragsight::correlation
