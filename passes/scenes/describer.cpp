#include "passes/scenes/describer.hpp"

#include "engine/texel_copy.hpp"
#include "passes/common/parallel.hpp"

namespace fragsight {

SceneGradients::SceneGradients(engine::Workspace& workspace)
    : workspace_(&workspace),
      uploader_(workspace.device(), 1),
      pass_(workspace, "gradients", "scenes/gradients.glsl", engine::Defines().set("SIDE", kSceneSide)) {}

const engine::Texture& SceneGradients::run(std::span<const cv::Mat> images) {
  return run(static_cast<int>(images.size()), [&](engine::Texture& frame) {
    const engine::PassTimer::Span span(workspace_->timer(), "upload");
    uploader_.upload(frame, [&](cv::Mat& texels) { stackSquares(images, texels); });
  });
}

const engine::Texture& SceneGradients::run(const engine::Texture& stack, int count) {
  return run(count, [&](engine::Texture& frame) {
    engine::copyTexels({stack.view().id, frame.size(), Format::R8}, frame, {});
  });
}

const engine::Texture& SceneGradients::run(int count, const std::function<void(engine::Texture&)>& fill) {
  const cv::Size size(kSceneSide, kSceneSide * count);
  engine::Texture& gradients = workspace_->texture("gradients", {Format::R16UI, size});
  engine::Texture& frame = workspace_->texture("frame", {Format::R8, size});
  fill(frame);
  pass_.run(gradients, {{"frame", frame}});
  return gradients;
}

void stackSquares(std::span<const cv::Mat> images, const cv::Mat& squares) {
  inParallel(images.size(),
             [&](int i) { sceneSquareOf(images[i]).copyTo(squares.rowRange(i * kSceneSide, (i + 1) * kSceneSide)); });
}

std::unique_ptr<SceneDescriber> makeSceneDescriber(engine::Workspace& workspace, DescriptorKind kind,
                                                   [[maybe_unused]] std::optional<int> cudaDevice) {
#if FRAGSIGHT_CUDA
  if (cudaDevice) return makeCudaDescriber(workspace, kind, *cudaDevice);
#endif
  return makeHostDescriber(workspace, kind);
}

}  // namespace fragsight
