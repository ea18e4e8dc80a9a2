#pragma once

extern "C" {
#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>
#include <libavutil/opt.h>
#include <libavutil/pixdesc.h>
#include <libswscale/swscale.h>
}

#include <array>
#include <memory>
#include <string>

namespace fragsight::media {

template <auto Free>
struct Freed {
  template <typename Object>
  void operator()(Object* object) const {
    Free(&object);
  }
};

using CodecPointer = std::unique_ptr<AVCodecContext, Freed<avcodec_free_context>>;
using FramePointer = std::unique_ptr<AVFrame, Freed<av_frame_free>>;
using PacketPointer = std::unique_ptr<AVPacket, Freed<av_packet_free>>;

inline void freeScaler(SwsContext** scaler) { sws_freeContext(*scaler); }
using ScalerPointer = std::unique_ptr<SwsContext, Freed<freeScaler>>;

/// Throws if FFmpeg had no memory for it.
template <typename Object>
Object* allocated(Object* object) {
  if (object == nullptr) throw std::bad_alloc();
  return object;
}

inline FramePointer newFrame() { return FramePointer(allocated(av_frame_alloc())); }
inline PacketPointer newPacket() { return PacketPointer(allocated(av_packet_alloc())); }

inline std::string describeStatus(int status) {
  std::array<char, AV_ERROR_MAX_STRING_SIZE> text{};
  av_strerror(status, text.data(), text.size());
  return text.data();
}

/// Stops FFmpeg from printing, and lets each `Demuxer` and `FrameDecoder` hear of its own errors.
void takeOverFfmpegLog();

}  // namespace fragsight::media
