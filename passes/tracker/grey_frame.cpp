#include "passes/tracker/grey_frame.hpp"

#include <opencv2/imgproc.hpp>

#include "engine/fail.hpp"

namespace fragsight {

GreyFrame::GreyFrame(engine::Workspace& workspace)
    : workspace_(&workspace),
      uploader_(workspace, 1),
      convert_(workspace, "grey", "tracker/grey.glsl", engine::Defines().flag("FOLDED", false)),
      readback_(workspace.device()) {}

void requireTrackable(cv::Size size, const engine::Device& device) {
  // The integral image is one larger, and a peak's place has 15 bits each way.
  const int longest = std::min(device.limits().textureSize - 1, 32766);
  if (std::min(size.width, size.height) < 2 || std::max(size.width, size.height) > longest) {
    fail(ErrorKind::Argument, "the image is {}x{}; on this device the tracker takes sides from 2 to {}", size.width,
         size.height, longest);
  }
}

void GreyFrame::load(const Frame& frame) {
  const FrameData& data = dataOf(frame);
  if (data.image.channels() > 1) cv::cvtColor(data.image, converted_, cv::COLOR_BGR2GRAY);
  pixels_ = data.image.channels() > 1 ? converted_ : data.image;
  if (data.use != FrameData::Use::Shared) {
    texture_ = uploader_.upload(pixels_, false).texture;
    return;
  }
  const TextureView source = uploader_.textureOf(frame, true).texture;
  engine::Texture& grey = workspace_->texture("frame", {Format::R8, frame.size()});
  convert_.run(grey, {{"frame", source}, {"bottomUp", source.bottomUp}, {"isColour", isColour(source.format)}});
  texture_ = grey.view();
}

const cv::Mat& GreyFrame::pixels() {
  if (pixels_.empty()) pixels_ = read({{}, texture_.size});
  return pixels_;
}

cv::Mat GreyFrame::read(const cv::Rect& region) {
  if (!pixels_.empty()) return pixels_(region);
  readback_.makeRoom(texture_.size.area());
  readback_.start(texture_, region);
  return readback_.finish();
}

}  // namespace fragsight
