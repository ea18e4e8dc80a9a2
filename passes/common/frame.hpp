#pragma once

#include <functional>
#include <map>
#include <opencv2/core/mat.hpp>
#include <span>

#include "engine/pass.hpp"
#include "engine/transfer.hpp"

namespace fragsight {

using engine::kMaxPixels;

inline bool isColour(Format format) { return format != Format::R8 && format != Format::R32F; }

/// A picture on the GPU.
struct Frame {
  /// If a side of the picture is longer than the device allows, this holds its pixels in order, in shorter rows.
  TextureView texture;
  cv::Size size;
};

/// Throws unless the image has rows and columns, and not too many.
void checkShape(const cv::Mat& image);

/// Throws unless a pipeline can take the image.
void checkImage(const cv::Mat& image);

/// The number of the images' pixels. Throws if it is past the context's limit.
double checkPixelLimit(const engine::Device& device, std::span<const cv::Mat> images);

/// Fills `grey`, which has the size of the image and one channel.
void writeGrey(const cv::Mat& image, cv::Mat& grey);

/// Throws unless a pipeline can take the texture.
Frame frameOf(const TextureView& texture);

/// Sends images to the texture "frame", converting them on their one trip through host memory.
class FrameUploader {
 public:
  FrameUploader(engine::Workspace& workspace, int depth);

  /// Requires an image that passes `checkImage`.
  Frame upload(const cv::Mat& image, bool keepColour);
  /// Several images follow one another in the texture, each with its pixels in order. Throws if they are too many.
  TextureView upload(std::span<const cv::Mat> images, bool keepColour);
  /// The same, with `fill` writing each image's pixels.
  TextureView upload(std::span<const cv::Mat> images, Format format,
                     const std::function<void(const cv::Mat& image, cv::Mat& pixels)>& fill);

 private:
  engine::Texture& textureFor(std::span<const cv::Mat> images, Format format);
  void unpack(const cv::Mat& image, engine::Texture& texture);

  engine::Workspace* workspace_;
  engine::Uploader uploader_;
  std::map<int, engine::Kernel> unpackers_;  ///< By the number of channels.
};

/// A pass that reads "frame" through shaders/common/frame.glsl.
class FramePass {
 public:
  FramePass(engine::Workspace& workspace, const std::string& name, const std::string& file,
            const engine::Defines& defines = {})
      : plain_(workspace, name, file, engine::Defines(defines).flag("FOLDED", false)),
        folded_(workspace, name, file, engine::Defines(defines).flag("FOLDED", true)) {}

  /// `folded` unless the texture is one picture as it stands.
  engine::Pass& variant(bool folded) { return folded ? folded_ : plain_; }

 private:
  engine::Pass plain_;
  engine::Pass folded_;
};

}  // namespace fragsight
