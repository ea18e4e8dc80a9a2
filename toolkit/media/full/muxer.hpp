#pragma once

#include "toolkit/media/full/ffmpeg.hpp"
#include "toolkit/media/video_writer.hpp"

namespace fragsight::media {

/// Throws if FFmpeg has none of that extension.
const AVOutputFormat& containerFor(const std::string& extension);

bool canHold(const AVOutputFormat& container, AVCodecID codec);

/// A container being written. Every failed write throws.
class Muxer {
 public:
  explicit Muxer(const VideoTarget& target);
  ~Muxer();
  Muxer(const Muxer&) = delete;
  Muxer& operator=(const Muxer&) = delete;

  [[nodiscard]] const AVOutputFormat& format() const { return *file_->oformat; }
  /// Whether it is MP4 or its kin.
  [[nodiscard]] bool isMp4() const;
  /// Whether what is written must be playable as it comes.
  [[nodiscard]] bool isStreaming() const;

  AVStream& addStream();
  /// Opens the encoder, and adds a stream for it.
  AVStream& addStream(AVCodecContext& encoder, AVDictionary** settings = nullptr);
  /// Opens the file, once it has all its streams.
  void start();
  /// The packet's times are in `timeBase`.
  void write(AVPacket& packet, AVRational timeBase, const AVStream& stream);
  /// Gives the encoder a frame, or none at the end, and writes what comes out. A packet that lacks a duration is given
  /// that one.
  void encode(AVCodecContext& encoder, const AVFrame* frame, const AVStream& stream, std::int64_t duration = 0);
  void finish();

 private:
  void check(int status) const;

  VideoTarget target_;
  AVFormatContext* file_ = nullptr;
  PacketPointer packet_ = newPacket();
};

}  // namespace fragsight::media
