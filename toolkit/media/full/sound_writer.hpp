#pragma once

#include "toolkit/media/full/muxer.hpp"
#include "toolkit/media/full/sound.hpp"

struct SwrContext;

namespace fragsight::media {

/// Puts one track of sound into a container: as it is if players take it there, and otherwise encoded anew.
class SoundWriter {
 public:
  /// Adds a stream to the muxer, which must outlive it.
  SoundWriter(Muxer& muxer, const Sound::Track& track);

  /// `time` is in the written video's seconds.
  void write(AVPacket& packet, double time);
  void finish();

 private:
  void startEncoder(const AVCodecParameters& source);
  void takeDecoded(double time);
  void encodeWaiting(bool all);

  Muxer& muxer_;
  AVRational timeBase_;
  AVStream* stream_ = nullptr;
  std::optional<std::int64_t> next_;  ///< No packet or sample may come before this timestamp.
  CodecPointer decoder_;              ///< These are null for sound that is copied.
  CodecPointer encoder_;
  std::shared_ptr<SwrContext> resampler_;
};

}  // namespace fragsight::media
