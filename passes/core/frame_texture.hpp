#pragma once

#include <functional>
#include <map>
#include <opencv2/core/mat.hpp>
#include <span>

#include <fragsight/frame.hpp>

#include "engine/format.hpp"
#include "engine/pass.hpp"
#include "engine/transfer.hpp"

namespace fragsight {

using engine::kMaxPixels;

inline bool isColour(Format format) { return CV_MAT_CN(engine::traitsOf(format).matType) > 1; }

/// A picture on the GPU.
struct FrameTexture {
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
void checkTexture(const TextureView& texture);

/// Throws unless a pipeline can take the frame. Requires a scope.
void checkFrame(const Frame& frame);

/// Sends images to a texture of the workspace, converting them on their one trip through host memory.
class FrameUploader {
 public:
  FrameUploader(engine::Workspace& workspace, int depth, std::string name = "frame");

  /// The frame on the GPU. A shared frame is uploaded only if no other pipeline has done so, and keeps its colour.
  FrameTexture textureOf(const Frame& frame, bool keepColour);
  /// The texture as pipelines read it. Their models know stored values, so sRGB must not be made linear.
  FrameTexture textureOf(const TextureView& texture);

  /// Requires an image that passes `checkImage`.
  FrameTexture upload(const cv::Mat& image, bool keepColour);
  /// Several images follow one another in the texture, each with its pixels in order. Throws if they are too many.
  TextureView upload(std::span<const cv::Mat> images, bool keepColour);
  /// The same, with `fill` writing each image's pixels.
  TextureView upload(std::span<const cv::Mat> images, Format format,
                     const std::function<void(const cv::Mat& image, cv::Mat& pixels)>& fill);

 private:
  using Fill = std::function<void(const cv::Mat& image, cv::Mat& pixels)>;

  [[nodiscard]] engine::TextureShape shapeFor(std::span<const cv::Mat> images, Format format) const;
  std::shared_ptr<const engine::Texture> uploadShared(const cv::Mat& image);
  /// Converts the images to the texture's format, by a kernel where that is faster.
  void send(std::span<const cv::Mat> images, engine::Texture& texture);
  void send(std::span<const cv::Mat> images, engine::Texture& texture, const Fill& fill);
  void unpack(const cv::Mat& image, engine::Texture& texture);

  engine::Workspace* workspace_;
  std::string name_;
  engine::Uploader uploader_;
  std::map<int, engine::Kernel> unpackers_;  ///< By the number of channels.
  /// The textures of shared frames. One is used again once no frame holds it.
  std::vector<std::shared_ptr<engine::Texture>> pool_;
  engine::Texture storedValues_;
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
