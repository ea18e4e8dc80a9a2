#pragma once

#include <opencv2/core/mat.hpp>

#include "engine/transfer.hpp"
#include "engine/workspace.hpp"

namespace fragsight {

constexpr double kMaxPixels = 200e6;

/// A picture on the GPU.
struct Frame {
  /// If a side of the picture is longer than the device allows, this holds its pixels in order, in shorter rows.
  TextureView texture;
  cv::Size size;

  [[nodiscard]] bool isColour() const { return texture.format != Format::R8 && texture.format != Format::R32F; }
};

/// Throws unless a pipeline can take the image.
void checkImage(const cv::Mat& image);

/// Throws unless a pipeline can take the texture.
Frame frameOf(const TextureView& texture);

/// Sends images to the texture "frame", converting them on their one trip through host memory.
class FrameUploader {
 public:
  FrameUploader(engine::Workspace& workspace, int depth)
      : workspace_(&workspace), uploader_(workspace.device(), depth) {}

  /// Requires an image that passes `checkImage`.
  Frame upload(const cv::Mat& image, bool keepColour);

 private:
  engine::Workspace* workspace_;
  engine::Uploader uploader_;
};

}  // namespace fragsight
