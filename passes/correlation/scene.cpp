#include "passes/correlation/scene.hpp"

#include <opencv2/core.hpp>

#include "passes/core/frame_texture.hpp"

namespace fragsight::correlation {

ThumbnailMaker::ThumbnailMaker(engine::Workspace& workspace)
    : workspace_(&workspace),
      shrink_(workspace, "thumbnail", "common/thumbnail.glsl", engine::Defines().flag("FOLDED", false)),
      readback_(workspace.device()) {}

void ThumbnailMaker::start(const TextureView& frame) {
  engine::Texture& thumbnail = workspace_->texture("thumbnail", {Format::R32F, {Thumbnail::cols, Thumbnail::rows}});
  shrink_.run(thumbnail, {{"frame", frame},
                          {"frameSize", frame.size},
                          {"bottomUp", frame.bottomUp},
                          {"isColour", isColour(frame.format)}});
  readback_.start(thumbnail.view());
}

Thumbnail ThumbnailMaker::finish() {
  const cv::Mat levels = readback_.finish();
  const Thumbnail centred = Thumbnail(levels.ptr<float>()) - Thumbnail::all(static_cast<float>(cv::mean(levels)[0]));
  return centred * static_cast<float>(1 / (cv::norm(centred) + 1e-6));
}

}  // namespace fragsight::correlation
