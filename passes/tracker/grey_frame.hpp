#pragma once

#include "passes/common/frame.hpp"

namespace fragsight {

/// A frame in 8-bit grey both on the host and in the texture "frame".
class GreyFrame {
 public:
  explicit GreyFrame(engine::Workspace& workspace);

  /// Each throws unless the tracker can take it. A grey image is not copied, and must stay as it is while in use.
  void load(const cv::Mat& image);
  void load(const TextureView& texture);

  [[nodiscard]] const cv::Mat& pixels() const { return pixels_; }
  [[nodiscard]] const TextureView& texture() const { return texture_; }

 private:
  void requireFit(cv::Size size) const;

  engine::Workspace* workspace_;
  FrameUploader uploader_;
  engine::Pass convert_;
  engine::Readback readback_;
  cv::Mat converted_;
  cv::Mat pixels_;
  TextureView texture_;
};

}  // namespace fragsight
