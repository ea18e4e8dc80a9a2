#pragma once

#include "toolkit/media/full/ffmpeg.hpp"
#include "toolkit/media/video.hpp"

namespace fragsight::media {

/// Makes of a decoded frame what a player shows: square pixels, upright, in an ordinary screen's colours.
class Display {
 public:
  explicit Display(const AVStream& stream);

  /// Must see every frame, since H.264 and HEVC state a turn only on the first of those that it holds for.
  void noteOrientation(const AVFrame& frame);

  /// What a frame of that size becomes, by the stream's own tags.
  [[nodiscard]] cv::Size shownSize(cv::Size stored) const;
  [[nodiscard]] cv::Size shownSize(const AVFrame& frame) const;
  /// Whether the frame's planes can be used as they lie, if they are 8-bit 4:2:0.
  [[nodiscard]] bool needsNothing(const AVFrame& frame) const;
  [[nodiscard]] static YuvColour colourOf(const AVFrame& frame);

  /// Requires a frame in the host's memory.
  VideoPicture pictureOf(const AVFrame& frame, PixelForm form);

 private:
  /// The container's pixel aspect, or else the given one.
  [[nodiscard]] AVRational aspectOr(AVRational coded) const;
  /// One plane, or all channels. `shrink` is 2 for chroma.
  [[nodiscard]] cv::Mat shaped(cv::Mat stored, const AVFrame& frame, int shrink = 1) const;
  [[nodiscard]] YuvImage planesOf(const AVFrame& frame) const;
  cv::Mat bgrOf(const AVFrame& frame, bool exact);
  cv::Mat scaled(const AVFrame& frame, AVPixelFormat format, int type, bool fullRange, bool exact);

  AVRational containerAspect_;
  AVRational codecAspect_;
  int orientation_ = 1;
  bool containerTurns_ = false;
  ScalerPointer scaler_;
};

}  // namespace fragsight::media
