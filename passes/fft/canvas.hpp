#pragma once

#include <memory>
#include <optional>
#include <vector>

#include <fragsight/border.hpp>

#include "passes/common/frame.hpp"
#include "passes/fft/canvas_plan.hpp"

namespace fragsight {

/// Paints images into the texture "canvas", sheet by sheet.
class Canvas {
 public:
  /// The inputs of shaders/fft/patches.glsl.
  struct Tables {
    explicit Tables(engine::Device& device) : owners(device), patches(device) {}
    engine::Texture owners, patches;
  };

  /// With no `border`, each image lies on the mean colour of its own edge, and that colour is subtracted throughout.
  Canvas(engine::Workspace& workspace, const CanvasNeeds& needs, std::optional<Border> border);

  /// Gets ready for these images. Free if it is ready for them already.
  const std::shared_ptr<const CanvasPlan>& prepare(std::vector<CanvasImage> images);
  /// `frames` holds the images as `FrameUploader` leaves them. Channels past `channels` become 0.
  const engine::Texture& paint(const TextureView& frames, int channels, int sheet);
  [[nodiscard]] const Tables& tables(int sheet) const { return tables_[sheet]; }

 private:
  engine::Workspace* workspace_;
  CanvasNeeds needs_;
  bool surrounded_;
  FramePass surround_;
  FramePass paint_;
  std::shared_ptr<const CanvasPlan> plan_;
  std::vector<Tables> tables_;
};

}  // namespace fragsight
