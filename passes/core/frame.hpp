#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include <fragsight/context.hpp>
#include <fragsight/frame.hpp>
#include <span>

#include "engine/texture.hpp"
#include "passes/core/yuv.hpp"

namespace fragsight {

/// What is behind a `Frame`: the form in which it arrived, and those that have been made from it.
struct FrameData {
  enum class Use {
    Shared,     ///< Several pipelines may take it, so it is uploaded whole, once.
    Exclusive,  ///< One pipeline takes it, and sends only what it needs to where it needs it.
    Prepared,   ///< It is exclusive, and `image` is what that pipeline's `prepare` made of the picture.
  };
  struct Upload {
    Context context;  ///< The texture must not outlive it.
    std::shared_ptr<const engine::Texture> texture;
  };

  cv::Size size;
  FrameInfo info;
  cv::Mat image{};  ///< The frame arrived as one of these three, and the others are empty.
  std::optional<TextureView> texture{};
  std::optional<YuvImage>
      yuv{};  ///< `Pipeline::submit` turns it into a texture, unless the pipeline takes it as it is.
  Use use = Use::Shared;
  /// `Pipeline::submit` binds these to the further inputs of their names.
  std::vector<std::pair<std::string, Frame>> companions{};

  std::mutex mutex{};  ///< Contexts on different threads may share a frame.
  std::vector<Upload> uploads{};

  /// Whether it is a video's planes in CUDA's memory.
  [[nodiscard]] bool isInCuda() const { return yuv && yuv->onDevice; }
  int uploadCount();
  /// The texture that a pipeline on that device has uploaded, if any has.
  std::shared_ptr<const engine::Texture> uploadOn(const engine::Device& device);
};

FrameData& dataOf(const Frame& frame);

/// A frame that only one pipeline will take.
Frame exclusiveFrame(const cv::Mat& image, const FrameInfo& info = {});
std::vector<Frame> exclusiveFrames(std::span<const cv::Mat> images);

/// An exclusive frame of a video, whose planes may be in the host's memory or in CUDA's.
Frame yuvFrame(const YuvImage& image, const FrameInfo& info = {});

/// The frame, with `image` in the place of its pixels.
Frame preparedFrame(const Frame& frame, const cv::Mat& image);

/// `Pipeline::prepare` for a pipeline that needs no colour.
Frame preparedAsGrey(const Frame& frame);

}  // namespace fragsight
