#pragma once

#include <mutex>
#include <set>

#include "toolkit/media/full/demuxer.hpp"
#include "toolkit/media/full/display.hpp"
#include "toolkit/media/full/nvdec.hpp"

namespace fragsight::media {

/// Turns a stream's packets into pictures, on the GPU or in software.
class FrameDecoder {
 public:
  /// Throws if the options demand the GPU, and it lacks the codec.
  FrameDecoder(const Demuxer& demuxer, const VideoOptions& options);
  FrameDecoder(const FrameDecoder&) = delete;
  FrameDecoder& operator=(const FrameDecoder&) = delete;

  /// These give FFmpeg's status. No packet asks for the frames that are still held.
  int send(const AVPacket* packet);
  int receive();
  void flush() { avcodec_flush_buffers(codec_.get()); }

  [[nodiscard]] const AVFrame& frame() const { return *frame_; }
  [[nodiscard]] const Display& display() const { return display_; }
  /// Whether the decoder has made up a part of that frame. It answers once for each.
  bool isPaintedOver();
  VideoPicture picture(PixelForm form);

  /// Why no frame will come, if the GPU was demanded and has turned the video down.
  [[nodiscard]] const std::string& refusal() const { return refusal_; }

 private:
  friend void takeOverFfmpegLog();

  /// On any of the decoder's threads, each of which has a context of its own.
  void noteMessage(const AVCodecContext& thread, int level, std::string_view format);
  [[nodiscard]] bool gainsByGpu(const Demuxer& demuxer) const;
  static AVPixelFormat chooseFormat(AVCodecContext* codec, const AVPixelFormat* offered);

  Display display_;
  bool gpuOnly_;
  std::string refusal_;
  std::mutex mutex_;  ///< For the next two, which hold timestamps.
  std::set<std::int64_t> incomplete_;
  std::set<std::int64_t> paintedOver_;
  std::unique_ptr<NvdecSession> session_;
  CodecPointer codec_;
  FramePointer frame_ = newFrame();
};

}  // namespace fragsight::media
