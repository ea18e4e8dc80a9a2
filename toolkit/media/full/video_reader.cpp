// Through FFmpeg itself, since cv::VideoCapture gives one answer for a damaged frame, a long stretch of sound and the
// end of the file, and repeats an old frame once the size changes.

#include <algorithm>
#include <cmath>
#include <utility>

#include "engine/fail.hpp"
#include "toolkit/media/frame_numbering.hpp"
#include "toolkit/media/full/camera.hpp"
#include "toolkit/media/full/frame_decoder.hpp"
#include "toolkit/media/full/sound.hpp"

namespace fragsight::media {
namespace {

double rateOf(const AVStream& stream) {
  constexpr double kMaxRate = 10'000;  // Beyond it, the rate is that of the clock.
  for (const AVRational rate : {stream.avg_frame_rate, stream.r_frame_rate}) {
    if (rate.num > 0 && rate.den > 0 && av_q2d(rate) < kMaxRate) return av_q2d(rate);
  }
  return 30;
}

/// Reads through a file without decoding, for each frame's timestamp from `first` on, those of lost frames too. It is
/// empty if packets do not tell.
std::vector<std::int64_t> readTimestamps(Demuxer& demuxer, std::int64_t first, double period) {
  const AVCodecParameters& video = *demuxer.stream().codecpar;
  // Each field may then have a packet of its own.
  if (video.field_order > AV_FIELD_PROGRESSIVE &&
      (video.codec_id == AV_CODEC_ID_H264 || video.codec_id == AV_CODEC_ID_HEVC))
    return {};
  std::vector<std::pair<std::int64_t, bool>> packets;
  std::int64_t lastDecoded = AV_NOPTS_VALUE;
  while (const AVPacket* packet = demuxer.next()) {
    if (packet->pts == AV_NOPTS_VALUE || demuxer.shiftsTimes() ||
        (packet->dts != AV_NOPTS_VALUE && packet->dts < lastDecoded))
      return {};
    lastDecoded = packet->dts;
    if ((packet->flags & AV_PKT_FLAG_DISCARD) == 0 && packet->pts >= first)
      packets.emplace_back(packet->pts, demuxer.nearDamage());
  }
  std::ranges::sort(packets);
  FrameNumbering numbering(period, demuxer.losesNoPacket());
  std::vector<std::int64_t> times;
  for (std::size_t shown = 0, sent = 0; shown < packets.size(); ++shown) {
    for (; sent < std::min(shown + FrameNumbering::kReach, packets.size()); ++sent)
      numbering.sent(packets[sent].first, packets[sent].second);
    const int lost = numbering.lostBefore(packets[shown].first);
    times.insert(times.end(), lost, packets[shown].first - 1);
    times.push_back(packets[shown].first);
  }
  return times;
}

class FfmpegVideo : public Video {
 public:
  FfmpegVideo(Source source, VideoOptions options) : source_(std::move(source)), options_(std::move(options)) {
    open();
    const AVStream& stream = demuxer_->stream();
    const double rate = rateOf(stream);
    const double seconds = std::max(static_cast<double>(demuxer_->file().duration), 0.0) / AV_TIME_BASE;
    info_ = {.size = decoder_->display().shownSize({stream.codecpar->width, stream.codecpar->height}),
             .framesPerSecond = rate,
             .frameCount = stream.nb_frames > 0 ? static_cast<double>(stream.nb_frames) : std::round(seconds * rate),
             .live = demuxer_->live()};
    if (info_.live) info_.frameCount = 0;
    requireMegapixels(info_.size, options_.maxMegapixels);
  }

  bool advance() override {
    while (true) {
      if (!held_ && !ended_) step();
      const bool wanted = index_ >= wantedIndex_ && time_ >= wantedTime_;
      if (!problem_.empty() && (wanted || ended_)) fail(ErrorKind::File, "{}", std::exchange(problem_, {}));
      problem_.clear();
      if (ended_ && !endProblem_.empty()) {
        broken_ = true;
        fail(ErrorKind::File, "{}", std::exchange(endProblem_, {}));
      }
      if (ended_) return false;
      const bool found = held_ && wanted;
      held_ = false;
      if (found) return true;
    }
  }

  VideoPicture current(PixelForm form) override {
    requireMegapixels(decoder_->display().shownSize(decoder_->frame()), options_.maxMegapixels);
    return decoder_->picture(form);
  }

  void seek(int frame) override {
    wantedIndex_ = frame;
    wantedTime_ = 0;
    if (!canSeek()) return;
    if (!jump(frame) && (index_ > frame || ended_ || (index_ == frame && !held_))) open();
  }

  void seekTime(double seconds) override {
    if (canSeek() && !timestamps().empty()) {
      const auto tooEarly = [&](std::int64_t stamp) { return secondsOf(stamp) < seconds; };
      seek(static_cast<int>(std::ranges::partition_point(timestamps(), tooEarly) - timestamps().begin()));
    }
    wantedTime_ = seconds;
  }

  [[nodiscard]] std::shared_ptr<Sound> sound() const override { return demuxer_->sound(); }

  void finishSound() override {
    constexpr double kMaxLag = 2;
    while (sound() && !info_.live && !ended_) {
      const AVPacket* packet = demuxer_->next();
      ended_ = packet == nullptr || packet->dts == AV_NOPTS_VALUE || secondsOf(packet->dts) > time_ + kMaxLag;
    }
  }

 private:
  void open() {
    // If the file has gone since it was first opened, the old ones stay usable.
    auto demuxer = std::make_unique<Demuxer>(source_, options_);
    decoder_ = std::make_unique<FrameDecoder>(*demuxer, options_);
    demuxer_ = std::move(demuxer);
    tick_ = av_q2d(demuxer_->timeBase());
    period_ = 1 / rateOf(demuxer_->stream());
    restart();
    index_ = -1;
    time_ = shift_ = 0;
  }

  void restart() {
    numbering_.emplace(period_ / tick_, demuxer_->losesNoPacket());
    held_ = ended_ = broken_ = false;
    lastStamp_ = AV_NOPTS_VALUE;
    stampsInOrder_ = true;
    problem_.clear();
    endProblem_.clear();
  }

  [[nodiscard]] double secondsOf(std::int64_t stamp) const {
    return (static_cast<double>(stamp) - static_cast<double>(origin_)) * tick_;
  }
  [[nodiscard]] bool mayJoinAnywhere() const {
    return info_.live || (demuxer_->file().iformat->flags & (AVFMT_TS_DISCONT | AVFMT_NOTIMESTAMPS)) != 0;
  }
  /// Reading a file on the network through once would take as long as decoding it.
  [[nodiscard]] bool canSeek() const { return source_.kind == Source::Kind::Video; }

  /// False at the end.
  bool decode() {
    while (!options_.stop.stop_requested() && decoder_->refusal().empty()) {
      int status = decoder_->receive();
      const std::int64_t stamp = decoder_->frame().pts;
      if (status >= 0 && stamp != AV_NOPTS_VALUE && numbering_->isTooLate(stamp)) continue;
      if (status >= 0) {
        // Some files have the times of decoding in the place of these.
        stampsInOrder_ &= stamp != AV_NOPTS_VALUE && stamp >= lastStamp_;
        lastStamp_ = stamp;
        return true;
      }
      if (status == AVERROR(EAGAIN)) {
        const AVPacket* packet = demuxer_->next();
        if (packet != nullptr && packet->pts != AV_NOPTS_VALUE && (packet->flags & AV_PKT_FLAG_DISCARD) == 0)
          numbering_->sent(packet->pts, demuxer_->nearDamage());
        status = decoder_->send(packet);
      }
      if (status == AVERROR_EOF) break;
      if (status < 0) numbering_->refused();
    }
    return false;
  }

  [[nodiscard]] std::optional<std::int64_t> timestamp() const {
    const std::int64_t stamp = stampsInOrder_ ? decoder_->frame().pts : decoder_->frame().best_effort_timestamp;
    return stamp == AV_NOPTS_VALUE ? std::nullopt : std::optional(stamp);
  }

  /// Moves to the next frame, and notes what is wrong on the way.
  void step() {
    if (!decode()) return end();
    const std::optional<std::int64_t> stamp = timestamp();
    const std::optional<std::int64_t> earliest = numbering_->earliest();
    int lost = numbering_->lostBefore(stamp);
    // A stream begins with the first frame that can be shown, which is seldom the first that comes.
    if (index_ < 0 && mayJoinAnywhere()) {
      numbering_->takeUnexplained(true);
      lost = 0;
    }
    if (index_ < 0) {
      origin_ = lost > 0 && earliest ? *earliest : stamp.value_or(0);
      if (sound()) sound()->setOrigin(static_cast<double>(origin_) * tick_);
    }
    setTime(stamp, lost);
    held_ = !decoder_->isPaintedOver();
    noteLost(lost + (held_ ? 0 : 1));
    if (held_) ++index_;
    if (problem_.empty() && numbering_->takeUnexplained(false))
      problem_ = fmt::format("the video is damaged shortly before frame {}", index_);
  }

  void setTime(std::optional<std::int64_t> stamp, int lost) {
    const double expected = index_ < 0 ? lost * period_ : time_ + (lost + 1) * period_;
    const double stated = stamp ? secondsOf(*stamp) + shift_ : expected;
    // A camera may set its clock at any time.
    const bool jumps = mayJoinAnywhere() && (stated < time_ || stated > time_ + kMaxPause);
    if (jumps) shift_ += expected - stated;
    time_ = jumps ? expected : std::max(stated, time_);
  }

  void noteLost(int count) {
    if (count == 0) return;
    problem_ = count == 1 ? fmt::format("frame {} is damaged", index_ + 1)
                          : fmt::format("frames {} to {} are damaged", index_ + 1, index_ + count);
    index_ += count;
  }

  void end() {
    ended_ = true;
    if (options_.stop.stop_requested()) return;
    endProblem_ = decoder_->refusal();
    if (!endProblem_.empty()) return;
    endProblem_ = demuxer_->breakOff();
    const std::int64_t announced = demuxer_->stream().nb_frames;
    if (!endProblem_.empty() && !info_.live) {
      endProblem_ += index_ + 1 < announced
                         ? fmt::format(" after {} of the {} frames that it announces", index_ + 1, announced)
                         : fmt::format(" after {} frames", index_ + 1);
    }
    if (endProblem_.empty() && index_ < 0) endProblem_ = "the video has no frame that can be decoded";
    if (!endProblem_.empty()) return;
    noteLost(numbering_->lostAtEnd());
    if (problem_.empty() && numbering_->takeUnexplained(true)) problem_ = "the video is damaged at its end";
  }

  const std::vector<std::int64_t>& timestamps() {
    if (timestamps_) return *timestamps_;
    if (index_ < 0 && !ended_) step();  // For the origin.
    requireReadable(source_.path);
    Demuxer whole(source_, {.stop = options_.stop});
    return timestamps_.emplace(readTimestamps(whole, origin_, period_ / tick_));
  }

  /// Goes to a key frame at or before that frame, by the frames' own times, since a phone's are uneven. If it returns
  /// false, the reading goes on from where it was, or has ended.
  bool jump(int frame) {
    const std::vector<std::int64_t>& times = timestamps();
    if (times.empty() || (frame == index_ && held_)) return false;
    // A decoder that starts within an open group of pictures loses some, so it needs a run-up. Some containers land
    // after the key frame that is needed, too.
    for (const int lead : {2 * FrameNumbering::kReach, 300}) {
      const int target = std::min<int>(frame, std::ssize(times) - 1) - lead;
      if (target <= 0) return false;
      ended_ = true;
      if (!demuxer_->seek(times[target])) break;
      decoder_->flush();
      restart();
      const std::int64_t settled = times[target + FrameNumbering::kReach];
      bool landed = decode() && timestamp() && *timestamp() <= settled;
      while (landed && *timestamp() < settled) landed = decode() && timestamp();
      const auto found = std::ranges::upper_bound(times, timestamp().value_or(0));
      ended_ = !landed || found - times.begin() > frame + 1;
      if (ended_) continue;
      numbering_->lostBefore(timestamp());
      numbering_->takeUnexplained(true);
      index_ = static_cast<int>(found - times.begin()) - 1;
      time_ = secondsOf(*timestamp());
      shift_ = 0;
      held_ = true;
      return true;
    }
    return false;
  }

  Source source_;
  VideoOptions options_;
  std::unique_ptr<Demuxer> demuxer_;
  std::unique_ptr<FrameDecoder> decoder_;
  std::optional<FrameNumbering> numbering_;
  std::optional<std::vector<std::int64_t>> timestamps_;
  double tick_ = 0;    ///< This is the timestamps' unit, in seconds.
  double period_ = 0;  ///< In seconds.
  std::int64_t origin_ = 0;
  std::int64_t lastStamp_ = AV_NOPTS_VALUE;
  bool stampsInOrder_ = true;
  double shift_ = 0;
  int wantedIndex_ = 0;
  double wantedTime_ = 0;
  bool held_ = false;  ///< Whether the decoder has a frame that `advance` is yet to give.
  bool ended_ = false;
  std::string problem_;     ///< It comes before that frame.
  std::string endProblem_;  ///< Why the video ended early.
};

}  // namespace

std::unique_ptr<Video> openVideo(const Source& source, const VideoOptions& options) {
  if (!source.problem.empty()) fail(ErrorKind::File, "{}", source.problem);
  if (source.kind == Source::Kind::Camera) return openCamera(source.camera, options);
  if (source.kind != Source::Kind::Stream) requireReadable(source.path);
  return std::make_unique<FfmpegVideo>(source, options);
}

}  // namespace fragsight::media
