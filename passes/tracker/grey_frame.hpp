#pragma once

#include "passes/core/frame.hpp"
#include "passes/core/frame_texture.hpp"

namespace fragsight {

/// Throws unless the tracker can take a frame of that size.
void requireTrackable(cv::Size size, const engine::Device& device);

/// A frame in 8-bit grey: in the texture "frame", and on the host as far as it is asked for.
class GreyFrame {
 public:
  explicit GreyFrame(engine::Workspace& workspace);

  /// Requires a size that the tracker takes. A grey image is not copied, and must stay as it is while in use.
  void load(const Frame& frame);
  void load(const cv::Mat& image) { load(exclusiveFrame(image)); }

  /// The whole frame. If it arrived as a texture, the first call reads it back.
  const cv::Mat& pixels();
  /// Reads part of it back. The matrix is valid until the next call of this or of `pixels`.
  cv::Mat read(const cv::Rect& region);
  [[nodiscard]] const TextureView& texture() const { return texture_; }

 private:
  engine::Workspace* workspace_;
  FrameUploader uploader_;
  engine::Pass convert_;
  engine::Readback readback_;
  cv::Mat converted_;
  cv::Mat pixels_;
  TextureView texture_;
};

}  // namespace fragsight
