#pragma once

#include <memory>
#include <variant>
#include <vector>

#include <fragsight/border.hpp>

#include "passes/core/frame_texture.hpp"
#include "passes/fft/canvas_plan.hpp"

namespace fragsight {

/// Paints images into the texture "canvas", page by page.
class Canvas {
 public:
  /// The inputs of shaders/fft/tiles.glsl.
  struct Tables {
    explicit Tables(engine::Device& device) : indexMap(device), tiles(device) {}
    engine::Texture indexMap, tiles;
  };

  /// The rule of shaders/fft/surround.glsl, with so many pixels between its samples.
  struct Surround {
    int spacing;
  };
  using Beyond = std::variant<Border, Surround>;

  Canvas(engine::Workspace& workspace, const CanvasNeeds& needs, const Beyond& beyond);

  /// Gets ready for these images. Free if it is ready for them already.
  const std::shared_ptr<const CanvasPlan>& prepare(std::vector<CanvasImage> images);
  /// `frames` holds the images as `FrameUploader` leaves them, or one image as R16UI from `computeSquareSums`.
  /// Channels past `channels` become 0.
  const engine::Texture& paint(const TextureView& frames, int channels, int page);
  [[nodiscard]] const Tables& tables(int page) const { return tables_[page]; }

 private:
  engine::Workspace* workspace_;
  CanvasNeeds needs_;
  FramePass paint_;
  engine::Pass paintSums_;
  std::shared_ptr<const CanvasPlan> plan_;
  std::vector<Tables> tables_;
};

}  // namespace fragsight
