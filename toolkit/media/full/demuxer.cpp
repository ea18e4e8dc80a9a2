#include "toolkit/media/full/demuxer.hpp"

#include <limits>
#include <span>
#include <vector>

#include "engine/fail.hpp"
#include "toolkit/media/full/sound.hpp"
#include "toolkit/media/urls.hpp"

namespace fragsight::media {
namespace {

using Clock = std::chrono::steady_clock;

/// Null if there is no index.
const AVIndexEntry* lastIndexEntry(AVStream* stream) {
#if LIBAVFORMAT_VERSION_MAJOR >= 59
  return avformat_index_get_entry(stream, avformat_index_get_entries_count(stream) - 1);
#else
  return stream->nb_index_entries > 0 ? &stream->index_entries[stream->nb_index_entries - 1] : nullptr;
#endif
}

/// In VP8, a hidden reference frame has a packet of its own, whose first byte says so.
bool isNeverShown(const AVPacket& packet, AVCodecID codec) {
  constexpr int kPredicted = 0x01;
  constexpr int kShown = 0x10;
  return codec == AV_CODEC_ID_VP8 && (packet.data[0] & (kPredicted | kShown)) == kPredicted;
}

}  // namespace

void Demuxer::noteError(const AVFormatContext& file) {
  if (live_) return;
  const std::int64_t place = avio_tell(file.pb);
  const std::int64_t size = avio_size(file.pb);
  if (size >= 0 ? place >= size : file.pb->eof_reached != 0) {
    failedAtEnd_ = true;
  } else if (file_) {
    damagedPlaces_.push_back(place);
  }
}

void Demuxer::notePartialPacket(const AVFormatContext& file) {
  // The start of the packet after the hole has been read by now.
  constexpr int kMaxTransportPacket = 204;
  if (file_) damagedPlaces_.push_back(avio_tell(file.pb) - kMaxTransportPacket);
}

void Demuxer::restartTimeout() {
  // A playlist is silent for as long as one of its segments lasts.
  constexpr double kMaxSegmentSeconds = 20;
  const double seconds = options_.timeout + (file_ && live_ && isPlaylist() ? kMaxSegmentSeconds : 0);
  deadline_ = Clock::now() + std::chrono::duration_cast<Clock::duration>(std::chrono::duration<double>(seconds));
}

bool Demuxer::mustStop() {
  stalled_ |= !source_.url.empty() && Clock::now() > deadline_;
  return stalled_ || options_.stop.stop_requested();
}

void Demuxer::open() {
  const bool stream = source_.kind == Source::Kind::Stream;
  const bool network = !source_.url.empty();
  if (stream && !network) pipe_.emplace(source_.path, options_.stop);
  AVFormatContext* opened = allocated(avformat_alloc_context());
  opened->opaque = this;
  opened->interrupt_callback = {[](void* self) { return static_cast<Demuxer*>(self)->mustStop() ? 1 : 0; }, this};
  if (pipe_) opened->pb = pipe_->context();
  // An AVI is then read by its index, so that a hole costs no later frame its number.
  if (!stream) opened->flags |= AVFMT_FLAG_SORT_DTS;
  if (stream) opened->max_analyze_duration = AV_TIME_BASE;
  // A playlist names further places to read. Only one that the user named may lead from the disk to the network.
  const std::string online = "crypto,data,http,https,httpproxy,tcp,tls,rtp,srtp,udp";
  AVDictionary* settings = nullptr;
  if (!isUrl(source_.url)) {
    av_dict_set(&settings, "protocol_whitelist",
                source_.named && !pipe_ ? ("file," + online).c_str() : "file,crypto,data", 0);
  } else if (source_.url.starts_with("http")) {
    // FFmpeg loses its copy of a blacklist with each file that it opens, and a live playlist opens them without end.
    av_dict_set(&settings, "protocol_whitelist", online.c_str(), 0);
  } else if (!source_.url.starts_with("file:")) {
    av_dict_set(&settings, "protocol_blacklist", "file", 0);
  }
  av_dict_set(&settings, "rtsp_flags", isUrl(source_.url) ? "prefer_tcp" : nullptr, 0);
  // Absolute, so that the start of a name is never taken for a protocol.
  const std::string name = isUrl(source_.url) ? source_.url : std::filesystem::absolute(source_.path).string();
  restartTimeout();
  const int status = avformat_open_input(&opened, name.c_str(), nullptr, &settings);
  av_dict_free(&settings);
  file_.reset(opened);
  // By its name alone, an empty pipe may well have been opened.
  if (pipe_ && pipe_->isEmpty()) fail(ErrorKind::File, "the pipe is empty");
  if (status < 0) failToOpen(status);
  live_ = network && opened->duration <= 0 &&
          (opened->pb == nullptr || isPlaylist() || isFormat("sdp") || avio_size(opened->pb) < 0);
  // Motion JPEG has no timestamps.
  stampsArrival_ = live_ && (isFormat("mpjpeg") || isFormat("mjpeg") || isFormat("jpeg_pipe"));
}

void Demuxer::failToOpen(int status) const {
  if (stalled_) fail(ErrorKind::File, "there was no answer in {:g} s", options_.timeout);
  if (status == AVERROR_HTTP_UNAUTHORIZED)
    fail(ErrorKind::File, "the server refuses the user or the password; give them as SCHEME://USER:PASSWORD@HOST/PATH");
  if (isUrl(source_.url) && status != AVERROR_INVALIDDATA)
    fail(ErrorKind::File, "it cannot be opened: {}", describeStatus(status));
  if (failedAtEnd_) fail(ErrorKind::File, "the file breaks off before its index, or is not a video");
  fail(ErrorKind::File, "the {} is damaged, or is not a video in a known format",
       source_.kind == Source::Kind::Stream ? "stream" : "file");
}

Demuxer::Demuxer(Source source, const VideoOptions& options) : source_(std::move(source)), options_(options) {
  takeOverFfmpegLog();
  open();
  // Reading adds to the index, so the file's own must be looked at first.
  std::vector<std::int64_t> indexedTimes;
  for (AVStream* stream : std::span(file_->streams, file_->nb_streams)) {
    const AVIndexEntry* last = lastIndexEntry(stream);
    indexedTimes.push_back(last != nullptr ? last->timestamp : -1);
  }
  restartTimeout();
  // Probing would hold back the first frames, and so falsify their arrival.
  if (const int status = stampsArrival_ ? 0 : avformat_find_stream_info(file_.get(), nullptr); status < 0 || stalled_)
    failToOpen(status);
  const int index =
      av_find_best_stream(file_.get(), AVMEDIA_TYPE_VIDEO, -1, -1, const_cast<ConstSince5<AVCodec>**>(&codec_), 0);
  if (index < 0 && failedAtEnd_) fail(ErrorKind::File, "the video breaks off before the end of its index");
  if (index < 0) fail(ErrorKind::File, "it holds no video that can be decoded");
  stream_ = file_->streams[index];
  if (index < std::ssize(indexedTimes)) lastIndexedTime_ = indexedTimes[index];
  if (options.keepSound) sound_ = Sound::of(*file_, index);
  // A playlist would otherwise fetch all of its variants.
  for (AVStream* other : std::span(file_->streams, isPlaylist() ? file_->nb_streams : 0)) {
    if (other != stream_ && !(sound_ && sound_->holds(other->index))) other->discard = AVDISCARD_ALL;
  }
}

const AVPacket* Demuxer::next() {
  restartTimeout();
  const double latest = clock_ ? static_cast<double>(clock_->end) * av_q2d(timeBase()) + kMaxPause
                               : std::numeric_limits<double>::infinity();
  do {
    av_packet_unref(packet_.get());
    // A demuxer asks to be called again when it has searched a long hole in vain.
    do {
      endStatus_ = av_read_frame(file_.get(), packet_.get());
    } while (endStatus_ == AVERROR(EAGAIN) && !mustStop());
    if (endStatus_ < 0) return nullptr;
    if (sound_) sound_->offer(*packet_, latest);
    countOtherVideo();
  } while (packet_->stream_index != stream_->index || packet_->size == 0);
  if (isNeverShown(*packet_, stream_->codecpar->codec_id)) packet_->flags |= AV_PKT_FLAG_DISCARD;
  lastWasPartial_ = (packet_->flags & AV_PKT_FLAG_CORRUPT) != 0;
  nearDamage_ = lastWasPartial_;
  for (; !damagedPlaces_.empty() && (packet_->pos < 0 || damagedPlaces_.front() <= packet_->pos);
       damagedPlaces_.pop_front())
    nearDamage_ = true;
  lastTime_ = packet_->dts;
  lastEnd_ = packet_->pos + packet_->size;
  if (mayBeJoined()) keepClockGoing();
  if (stampsArrival_) packet_->pts = packet_->dts = Clock::now().time_since_epoch() / std::chrono::microseconds(1);
  return packet_.get();
}

void Demuxer::countOtherVideo() {
  const AVStream* stream = file_->streams[packet_->stream_index];
  if (stream == stream_) {
    // A stream's last packets are held back until the file ends, so their places count, and not their order.
    if (packet_->pos > otherVideo_.start) otherVideo_ = {};
  } else if (stream->codecpar->codec_type == AVMEDIA_TYPE_VIDEO) {
    if (otherVideo_.packets == 0) otherVideo_.start = packet_->pos;
    ++otherVideo_.packets;
  }
}

void Demuxer::keepClockGoing() {
  if (packet_->pts == AV_NOPTS_VALUE || packet_->dts == AV_NOPTS_VALUE) return;
  const double step = clock_ ? static_cast<double>(packet_->dts - clock_->lastDecoded) * av_q2d(timeBase()) : 0;
  if (!clock_) clock_ = {.end = packet_->pts};
  if (step < 0 || step > kMaxPause) clock_->shift = clock_->end - packet_->pts;
  clock_->lastDecoded = packet_->dts;
  packet_->pts += clock_->shift;
  packet_->dts += clock_->shift;
  clock_->end = std::max(clock_->end, packet_->pts + std::max<std::int64_t>(packet_->duration, 1));
}

bool Demuxer::seek(std::int64_t time) {
  clock_.reset();
  lastEnd_.reset();
  otherVideo_ = {};
  restartTimeout();
  damagedPlaces_.clear();
  if (sound_) sound_->clear();
  return av_seek_frame(file_.get(), stream_->index, time, AVSEEK_FLAG_BACKWARD) >= 0;
}

bool Demuxer::fileBreaksOff() const {
  if (failedAtEnd_ || lastWasPartial_ || !damagedPlaces_.empty() || endStatus_ != AVERROR_EOF) return true;
  const std::int64_t size = file_->pb != nullptr ? avio_size(file_->pb) : -1;
  if (const AVIndexEntry* last = lastIndexEntry(stream_); last != nullptr && size >= 0 && last->pos + last->size > size)
    return true;
  // FFmpeg drops a Y4M's partial frame in silence, but nothing else can follow the last whole one.
  if (isFormat("yuv4mpegpipe")) return lastEnd_ && avio_tell(file_->pb) > *lastEnd_;
  // An AVI's index is lost with its end, but its header counts the frames, unless it was written to a pipe.
  constexpr std::int64_t kCountOfPipedAvi = 1 << 30;
  return isFormat("avi") && lastTime_ > lastIndexedTime_ && lastTime_ + 1 < stream_->nb_frames &&
         stream_->nb_frames < kCountOfPipedAvi;
}

std::string Demuxer::breakOff() const {
  if (stalled_) return fmt::format("the stream has stalled: it sent no frame for {:g} s", options_.timeout);
  if (!live_) {
    // A broadcast's other channels may end a little later than this one.
    constexpr int kMaxOverhang = 50;
    if (mayBeJoined() && otherVideo_.packets > kMaxOverhang)
      return "the video goes on in another stream, which is not read, so it breaks off";
    const bool needsSeeking = pipe_ && pipe_->context()->seekable == 0 && lastTime_ == -1 && stream_->nb_frames > 0;
    if (needsSeeking) return "an MP4 with its index at the end cannot come through a pipe, so the video breaks off";
    return fileBreaksOff() ? "the video breaks off" : "";
  }
  // A live playlist ends alike whether it is complete or its server is gone.
  try {
    if (isFormat("hls") && !Demuxer(source_, options_).live()) return {};
  } catch (const Error& error) {
    return fmt::format("the stream breaks off, and {}", error.what());
  }
  return endStatus_ == AVERROR_EOF ? "the stream breaks off" : "the stream breaks off: " + describeStatus(endStatus_);
}

}  // namespace fragsight::media
