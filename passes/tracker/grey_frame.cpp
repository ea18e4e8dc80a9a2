#include "passes/tracker/grey_frame.hpp"

#include <opencv2/imgproc.hpp>

#include "engine/fail.hpp"

namespace fragsight {

GreyFrame::GreyFrame(engine::Workspace& workspace)
    : workspace_(&workspace),
      uploader_(workspace, 1),
      convert_(workspace, "grey", "tracker/grey.glsl", engine::Defines().flag("FOLDED", false)),
      readback_(workspace.device()) {}

void GreyFrame::requireFit(cv::Size size) const {
  // The integral image is one larger, and a peak's place has 15 bits each way.
  const int longest = std::min(workspace_->device().limits().textureSize - 1, 32766);
  if (std::min(size.width, size.height) < 2 || std::max(size.width, size.height) > longest) {
    fail(ErrorKind::Argument, "the image is {}x{}; on this device the tracker takes sides from 2 to {}", size.width,
         size.height, longest);
  }
}

void GreyFrame::load(const cv::Mat& image) {
  checkImage(image);
  requireFit(image.size());
  if (image.channels() > 1) cv::cvtColor(image, converted_, cv::COLOR_BGR2GRAY);
  pixels_ = image.channels() > 1 ? converted_ : image;
  texture_ = uploader_.upload(pixels_, false).texture;
}

void GreyFrame::load(const TextureView& texture) {
  requireFit(frameOf(texture).size);
  engine::Texture& grey = workspace_->texture("frame", {Format::R8, texture.size});
  convert_.run(grey, {{"frame", texture}, {"bottomUp", texture.bottomUp}, {"isColour", isColour(texture.format)}});
  texture_ = grey.view();
  readback_.start(texture_);
  pixels_ = readback_.finish();
}

}  // namespace fragsight
