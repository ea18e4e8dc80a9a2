#pragma once

#include <deque>
#include <mutex>
#include <vector>

#include "toolkit/media/full/ffmpeg.hpp"

namespace fragsight::media {

/// The packets of a video's tracks of sound, which wait here until their pictures have been drawn.
class Sound {
 public:
  struct Track {
    std::shared_ptr<AVCodecParameters> parameters;
    AVRational timeBase;
    std::string language;
    int stream;
  };
  struct Packet {
    std::size_t track;
    double time;  ///< In seconds from the video's first frame.
    PacketPointer packet;
  };

  /// Null if the video has none.
  static std::shared_ptr<Sound> of(AVFormatContext& file, int videoStream);

  [[nodiscard]] const std::vector<Track>& tracks() const { return tracks_; }
  [[nodiscard]] bool holds(int stream) const;

  /// These are for the reading thread. Other streams' packets are ignored. A time after `latest`, in the file's
  /// seconds, is taken for a jump of the clock.
  void offer(const AVPacket& packet, double latest);
  void setOrigin(double seconds);
  void clear();

  /// Takes those that start before that time.
  std::vector<Packet> takeUntil(double time);

 private:
  struct Clock {
    double end = 0;
    double shift = 0;
    bool running = false;
  };

  std::vector<Track> tracks_;
  std::vector<Clock> clocks_;
  std::mutex mutex_;  ///< For all that follows.
  std::vector<std::deque<Packet>> waiting_;
  std::size_t bytes_ = 0;
  double origin_ = 0;
};

}  // namespace fragsight::media
