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
#include <type_traits>

namespace fragsight::media {

/// FFmpeg 4 takes pointers to non-const for some things that it only reads.
template <typename Object>
using ConstSince5 = std::conditional_t<(LIBAVFORMAT_VERSION_MAJOR >= 59), const Object, Object>;

/// The formats that an encoder takes, as FFmpeg's own list. It is null if any will do.
template <typename Format>
const Format* formatsOf(const AVCodec& codec) {
  constexpr bool kPixels = std::is_same_v<Format, AVPixelFormat>;
  const void* formats = nullptr;
#if LIBAVCODEC_VERSION_INT >= AV_VERSION_INT(61, 13, 100)
  avcodec_get_supported_config(nullptr, &codec, kPixels ? AV_CODEC_CONFIG_PIX_FORMAT : AV_CODEC_CONFIG_SAMPLE_FORMAT, 0,
                               &formats, nullptr);
#else
  formats = kPixels ? static_cast<const void*>(codec.pix_fmts) : codec.sample_fmts;
#endif
  return static_cast<const Format*>(formats);
}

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
