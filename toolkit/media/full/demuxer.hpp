#pragma once

#include <deque>

#include "toolkit/media/full/pipe_input.hpp"
#include "toolkit/media/video.hpp"

namespace fragsight::media {

/// A longer step between timestamps, in seconds, is a jump of the clock.
constexpr double kMaxPause = 60;

/// Gives the packets of a source's main video stream, and FFmpeg's verdict on whether they are whole.
class Demuxer {
 public:
  explicit Demuxer(Source source, const VideoOptions& options = {});
  Demuxer(const Demuxer&) = delete;
  Demuxer& operator=(const Demuxer&) = delete;

  [[nodiscard]] AVFormatContext& file() const { return *file_; }
  [[nodiscard]] AVStream& stream() const { return *stream_; }
  [[nodiscard]] const AVCodec& codec() const { return *codec_; }
  [[nodiscard]] AVRational timeBase() const {
    return stampsArrival_ ? AVRational{1, AV_TIME_BASE} : stream_->time_base;
  }
  [[nodiscard]] bool live() const { return live_; }
  [[nodiscard]] const std::shared_ptr<Sound>& sound() const { return sound_; }

  /// The next packet, which lasts until the one after it. Null at the end.
  const AVPacket* next();
  /// Whether that packet is damaged, or follows bytes that are.
  [[nodiscard]] bool nearDamage() const { return nearDamage_; }
  /// Whether even a ruined packet comes, with its time, because the file's index lists every one.
  [[nodiscard]] bool losesNoPacket() const { return isFormat("mov,mp4,m4a,3gp,3g2,mj2") && lastIndexedTime_ >= 0; }
  /// Whether the timestamps are no longer the file's own, since its clock has started anew.
  [[nodiscard]] bool shiftsTimes() const { return clock_ && clock_->shift != 0; }
  /// Goes to a key frame at or before that time. False if it cannot.
  bool seek(std::int64_t time);

  /// Why the packets ended before the video did, or nothing. It is known once `next` has reached the end.
  [[nodiscard]] std::string breakOff() const;

 private:
  friend void takeOverFfmpegLog();

  struct RunningClock {
    std::int64_t end = 0;
    std::int64_t lastDecoded = 0;
    std::int64_t shift = 0;
  };

  struct PacketRun {
    std::int64_t start = 0;  ///< In bytes.
    std::int64_t packets = 0;
  };

  void open();
  void countOtherVideo();
  /// Where recordings were joined, makes the later one follow on.
  void keepClockGoing();
  [[noreturn]] void failToOpen(int status) const;
  void noteError(const AVFormatContext& file);
  void notePartialPacket(const AVFormatContext& file);
  void restartTimeout();
  /// Whether the stream has stalled, or a stop was requested.
  bool mustStop();
  [[nodiscard]] bool isFormat(std::string_view name) const { return file_->iformat->name == name; }
  [[nodiscard]] bool isPlaylist() const { return isFormat("hls") || isFormat("dash"); }
  /// Whether recordings of this format can be joined end to end, as MPEG-TS can.
  [[nodiscard]] bool mayBeJoined() const { return (file_->iformat->flags & AVFMT_TS_DISCONT) != 0; }
  [[nodiscard]] bool fileBreaksOff() const;

  Source source_;
  VideoOptions options_;
  std::chrono::steady_clock::time_point deadline_;
  bool stalled_ = false;
  bool failedAtEnd_ = false;
  std::deque<std::int64_t> damagedPlaces_;
  std::optional<PipeInput> pipe_;
  std::unique_ptr<AVFormatContext, Freed<avformat_close_input>> file_;
  PacketPointer packet_ = newPacket();
  std::shared_ptr<Sound> sound_;
  AVStream* stream_ = nullptr;
  const AVCodec* codec_ = nullptr;
  bool live_ = false;
  bool stampsArrival_ = false;
  bool nearDamage_ = false;
  bool lastWasPartial_ = false;
  std::optional<RunningClock> clock_;
  PacketRun otherVideo_;  ///< What other video streams have after the main one's last packet.
  int endStatus_ = 0;
  std::int64_t lastTime_ = -1;
  std::optional<std::int64_t> lastEnd_;  ///< The place in the file after the last packet, unless a seek came since.
  std::int64_t lastIndexedTime_ = -1;
};

}  // namespace fragsight::media
