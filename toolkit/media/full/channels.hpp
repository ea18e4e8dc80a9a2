// FFmpeg 5.1 replaced the count and mask of a sound's channels with one structure. These functions serve both ways.
#pragma once

extern "C" {
#include <libavcodec/avcodec.h>
#include <libavutil/channel_layout.h>
#include <libswresample/swresample.h>
}

#define FRAGSIGHT_HAS_CHANNEL_LAYOUT (LIBAVUTIL_VERSION_INT >= AV_VERSION_INT(57, 28, 100))

namespace fragsight::media {

/// `Sound` is a frame, a codec's context or its parameters.
template <typename Sound>
int channelCount(const Sound& sound) {
#if FRAGSIGHT_HAS_CHANNEL_LAYOUT
  return sound.ch_layout.nb_channels;
#else
  return sound.channels;
#endif
}

/// Gives it the usual layout for so many channels.
template <typename Sound>
void setChannels(Sound& sound, int count) {
#if FRAGSIGHT_HAS_CHANNEL_LAYOUT
  av_channel_layout_default(&sound.ch_layout, count);
#else
  sound.channels = count;
  sound.channel_layout = av_get_default_channel_layout(count);
#endif
}

inline bool hasChannelLayout(const AVFrame& frame) {
#if FRAGSIGHT_HAS_CHANNEL_LAYOUT
  return frame.ch_layout.order != AV_CHANNEL_ORDER_UNSPEC;
#else
  return frame.channel_layout != 0;
#endif
}

/// A resampler that is not yet initialised, or null.
inline SwrContext* newResampler(AVFrame& from, AVCodecContext& to) {
  const auto format = static_cast<AVSampleFormat>(from.format);
#if FRAGSIGHT_HAS_CHANNEL_LAYOUT
  SwrContext* made = nullptr;
  swr_alloc_set_opts2(&made, &to.ch_layout, to.sample_fmt, to.sample_rate, &from.ch_layout, format, from.sample_rate, 0,
                      nullptr);
  return made;
#else
  return swr_alloc_set_opts(nullptr, static_cast<std::int64_t>(to.channel_layout), to.sample_fmt, to.sample_rate,
                            static_cast<std::int64_t>(from.channel_layout), format, from.sample_rate, 0, nullptr);
#endif
}

}  // namespace fragsight::media
