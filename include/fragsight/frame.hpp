#pragma once

#include <memory>
#include <opencv2/core/mat.hpp>

#include <fragsight/export.hpp>
#include <fragsight/texture_view.hpp>

namespace fragsight {

struct FrameData;

/// Says when and where a frame was taken.
struct FrameInfo {
  double time = 0;  ///< The seconds since the first frame of its stream.
  int stream = 0;   ///< The number by which your program knows the camera or video.
};

/// A picture that several pipelines share. The first pipeline that needs it on the GPU uploads it, and the others on
/// that context use the same texture. Copies of a frame share the picture and the upload.
///
/// The frame does not copy the pixels or the texture. Leave them as they are until every pipeline has been given the
/// frame, and make a new frame for the next picture.
class FRAGSIGHT_EXPORT Frame {
 public:
  /// Refers to a grey, BGR or BGRA image. Throws if the image is empty or too large.
  explicit Frame(const cv::Mat& image, const FrameInfo& info = {});
  /// Refers to a grey, RGB or RGBA texture with values from 0 to 1, in the context of the pipelines that take it.
  explicit Frame(const TextureView& texture, const FrameInfo& info = {});

  /// Returns the picture's size in pixels.
  [[nodiscard]] cv::Size size() const;
  /// Returns the time and the stream that the frame was made with.
  [[nodiscard]] const FrameInfo& info() const;

 private:
  friend FrameData& dataOf(const Frame& frame);

  std::shared_ptr<FrameData> data_;
};

}  // namespace fragsight
