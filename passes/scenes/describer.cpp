#include "passes/scenes/describer.hpp"

#include <opencv2/imgproc.hpp>

#include "passes/common/parallel.hpp"

namespace fragsight {

SceneDescriber::SceneDescriber(engine::Workspace& workspace, DescriptorKind kind,
                               [[maybe_unused]] std::optional<int> cudaDevice)
    : workspace_(&workspace),
      uploader_(workspace.device(), 1),
      gradients_(workspace, "gradients", "scenes/gradients.glsl", engine::Defines().set("SIDE", kSceneSide)) {
  // At its largest from the start, so that CUDA registers it once.
  workspace.texture("gradients", {Format::R16UI, {kSceneSide, kSceneSide * kBatch}});
#if FRAGSIGHT_CUDA
  if (cudaDevice) patches_ = makeCudaDescriber(workspace.device(), kind, *cudaDevice);
#endif
  if (!patches_) patches_ = makeHostDescriber(workspace.device(), kind);
}

void SceneDescriber::start(std::span<const cv::Mat> images) {
  const cv::Size size(kSceneSide, kSceneSide * static_cast<int>(images.size()));
  engine::Texture& frame = workspace_->texture("frame", {Format::R8, size});
  {
    const engine::PassTimer::Span span(workspace_->timer(), "upload");
    uploader_.upload(frame, [&](cv::Mat& texels) {
      inParallel(images.size(), [&](int i) {
        sceneSquareOf(images[i]).copyTo(texels.rowRange(i * kSceneSide, (i + 1) * kSceneSide));
      });
    });
  }
  gradients_.run(workspace_->texture("gradients", {Format::R16UI, size}), {{"frame", frame}});
}

cv::Mat sceneSquareOf(const cv::Mat& image) {
  cv::Mat square = image;
  if (image.channels() > 1) cv::cvtColor(image, square, cv::COLOR_BGR2GRAY);
  // An axis at a time, since OpenCV averages areas only if neither axis grows.
  for (const cv::Size size : {cv::Size(kSceneSide, image.rows), cv::Size(kSceneSide, kSceneSide)}) {
    if (square.size() == size) continue;
    cv::resize(square, square, size, 0, 0,
               size.area() < square.size().area() ? cv::INTER_AREA : cv::INTER_LINEAR_EXACT);
  }
  return square;
}

}  // namespace fragsight
