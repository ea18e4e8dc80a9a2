// Through FFmpeg itself, since cv::VideoCapture gives one answer for a damaged frame, a long stretch of sound and the
// end of the file, and repeats an old frame once the size changes.

extern "C" {
#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>
#include <libavutil/display.h>
#include <libswscale/swscale.h>
}

#include <algorithm>
#include <memory>
#include <opencv2/core.hpp>
#include <optional>
#include <utility>

#include "apps/media/codecs.hpp"
#include "apps/media/cut_short.hpp"
#include "apps/media/sources.hpp"
#include "engine/arithmetic.hpp"
#include "engine/fail.hpp"

namespace fragsight::media {
namespace {

template <auto Free>
struct Freed {
  template <typename Object>
  void operator()(Object* object) const {
    Free(&object);
  }
};

/// Clockwise, from 0 to 3.
int quarterTurnsOf(const AVStream& stream) {
#if LIBAVCODEC_VERSION_INT >= AV_VERSION_INT(60, 31, 100)
  const AVPacketSideData* tag = av_packet_side_data_get(stream.codecpar->coded_side_data,
                                                        stream.codecpar->nb_coded_side_data, AV_PKT_DATA_DISPLAYMATRIX);
  const std::uint8_t* matrix = tag != nullptr ? tag->data : nullptr;
#else
  const std::uint8_t* matrix = av_stream_get_side_data(&stream, AV_PKT_DATA_DISPLAYMATRIX, nullptr);
#endif
  return matrix == nullptr ? 0
                           : cvRound(-av_display_rotation_get(reinterpret_cast<const std::int32_t*>(matrix)) / 90) & 3;
}

class VideoFile {
 public:
  explicit VideoFile(const std::filesystem::path& path) : cutShort_(isCutShort(path)) {
    av_log_set_level(AV_LOG_QUIET);
    AVFormatContext* opened = nullptr;
    // Absolute, so that the start of a name is never taken for a protocol.
    avformat_open_input(&opened, std::filesystem::absolute(path).c_str(), nullptr, nullptr);
    file_.reset(opened);
    if (!file_ || avformat_find_stream_info(opened, nullptr) < 0) {
      fail(ErrorKind::File, "{}",
           cutShort_ ? "the video breaks off before its index"
                     : "the file is damaged, or is not a video in a known format");
    }
    const AVCodec* codec = nullptr;
    const int index = av_find_best_stream(opened, AVMEDIA_TYPE_VIDEO, -1, -1, &codec, 0);
    if (index < 0) fail(ErrorKind::File, "the file holds no video that can be decoded");
    stream_ = opened->streams[index];
    decoder_.reset(avcodec_alloc_context3(codec));
    if (!decoder_ || !packet_ || !frame_) throw std::bad_alloc();
    avcodec_parameters_to_context(decoder_.get(), stream_->codecpar);
    decoder_->thread_count = 0;  // As many as suit.
    if (avcodec_open2(decoder_.get(), codec, nullptr) < 0)
      fail(ErrorKind::File, "its {} video cannot be decoded", codec->name);
    turns_ = quarterTurnsOf(*stream_);
  }

  [[nodiscard]] Video describe() const {
    const double stated = av_q2d(stream_->avg_frame_rate.num > 0 ? stream_->avg_frame_rate : stream_->r_frame_rate);
    const double rate = stated > 0 ? stated : 30;
    const double seconds = std::max(static_cast<double>(file_->duration), 0.0) / AV_TIME_BASE;
    const cv::Size size(decoder_->width, decoder_->height);
    return {
        .advance = {},
        .current = {},
        .size = turns_ % 2 == 0 ? size : cv::Size(size.height, size.width),
        .framesPerSecond = rate,
        .frameCount = stream_->nb_frames > 0 ? static_cast<double>(stream_->nb_frames) : std::round(seconds * rate)};
  }

  bool advance() {
    if (ended_) return false;
    if (std::exchange(held_, false)) return true;
    int status = avcodec_receive_frame(decoder_.get(), frame_.get());
    while (status == AVERROR(EAGAIN)) {
      status = sendPacket();
      if (status >= 0) status = avcodec_receive_frame(decoder_.get(), frame_.get());
    }
    if (status == AVERROR_EOF) return end();
    const int index = passed_++;
    if (status < 0) fail(ErrorKind::File, "frame {} is damaged", index);
    return true;
  }

  cv::Mat current() {
    const auto [width, height] = std::pair(frame_->width, frame_->height);
    scaler_.reset(sws_getCachedContext(scaler_.release(), width, height, static_cast<AVPixelFormat>(frame_->format),
                                       width, height, AV_PIX_FMT_BGR24, SWS_BICUBIC, nullptr, nullptr, nullptr));
    if (!scaler_) fail(ErrorKind::File, "frame {} cannot be converted to BGR", passed_ - 1);
    const int* matrix = sws_getCoefficients(frame_->colorspace);
    constexpr int kOne = 1 << 16;
    sws_setColorspaceDetails(scaler_.get(), matrix, frame_->color_range == AVCOL_RANGE_JPEG ? 1 : 0, matrix, 1, 0, kOne,
                             kOne);
    // The converter works in whole vectors, which reach past the end of a row.
    const cv::Mat padded(height + 1, roundUp(width, 16), CV_8UC3);
    const std::array<std::uint8_t*, 4> planes{padded.data};
    const std::array<int, 4> steps{static_cast<int>(padded.step)};
    sws_scale(scaler_.get(), frame_->data, frame_->linesize, 0, height, planes.data(), steps.data());
    const cv::Mat stored = padded(cv::Rect(0, 0, width, height));
    if (turns_ == 0) return stored.isContinuous() ? stored : stored.clone();
    cv::Mat upright;
    cv::rotate(stored, upright, turns_ - 1);
    return upright;
  }

  /// Reads through the file without decoding, for each frame's time in the order shown. Empty if one has none.
  std::vector<std::int64_t> readTimes() {
    std::vector<std::int64_t> times;
    for (; av_read_frame(file_.get(), packet_.get()) >= 0; av_packet_unref(packet_.get())) {
      if (packet_->stream_index != stream_->index || packet_->size == 0) continue;
      if (packet_->pts == AV_NOPTS_VALUE) return {};
      if ((packet_->flags & AV_PKT_FLAG_DISCARD) == 0) times.push_back(packet_->pts);
    }
    std::ranges::sort(times);
    return times;
  }

  /// By the frames' own times, since a phone's are uneven. False if the container cannot get there.
  bool seek(int frame, const std::vector<std::int64_t>& times) {
    if (times.empty()) return false;
    held_ = false;
    ended_ = frame >= std::ssize(times);
    if (ended_) return true;
    // Some containers land after the key frame that is needed.
    for (const int lead : {0, 30, 300}) {
      if (av_seek_frame(file_.get(), stream_->index, times[std::max(frame - lead, 0)], AVSEEK_FLAG_BACKWARD) < 0) break;
      avcodec_flush_buffers(decoder_.get());
      ended_ = false;
      while (pass() && frame_->pts < times[frame]) {
      }
      passed_ = frame + 1;
      held_ = !ended_ && frame_->pts == times[frame];
      if (held_) return true;
    }
    return false;
  }

  /// Moves over a frame, damaged or not. False at the end.
  bool pass() {
    try {
      return advance();
    } catch (const Error&) {
      return !ended_;
    }
  }

 private:
  /// At the end of the file, asks the decoder for the frames that it still holds.
  int sendPacket() {
    int status = 0;
    do {
      av_packet_unref(packet_.get());
      status = av_read_frame(file_.get(), packet_.get());
    } while (status >= 0 && (packet_->stream_index != stream_->index || packet_->size == 0));
    cutShort_ |= status < 0 && status != AVERROR_EOF;
    return avcodec_send_packet(decoder_.get(), status >= 0 ? packet_.get() : nullptr);
  }

  bool end() {
    ended_ = true;
    if (passed_ == 0) fail(ErrorKind::File, "the video has no frame that can be decoded");
    if (!cutShort_) return false;
    if (passed_ >= stream_->nb_frames) fail(ErrorKind::File, "the video breaks off after {} frames", passed_);
    fail(ErrorKind::File, "the video breaks off after {} of the {} frames that it announces", passed_,
         stream_->nb_frames);
  }

  bool cutShort_;
  std::unique_ptr<AVFormatContext, Freed<avformat_close_input>> file_;
  std::unique_ptr<AVCodecContext, Freed<avcodec_free_context>> decoder_;
  std::unique_ptr<AVPacket, Freed<av_packet_free>> packet_{av_packet_alloc()};
  std::unique_ptr<AVFrame, Freed<av_frame_free>> frame_{av_frame_alloc()};
  std::unique_ptr<SwsContext, decltype(&sws_freeContext)> scaler_{nullptr, sws_freeContext};
  const AVStream* stream_ = nullptr;
  int turns_ = 0;
  int passed_ = 0;
  bool ended_ = false;
  bool held_ = false;  ///< A seek has already decoded the next frame.
};

}  // namespace

Video openVideo(const std::filesystem::path& path) {
  requireReadable(path);
  auto file = std::make_shared<VideoFile>(path);
  Video video = file->describe();
  video.advance = [file] { return file->advance(); };
  video.current = [file] { return file->current(); };
  video.seek = [file, path, times = std::optional<std::vector<std::int64_t>>()](int frame) mutable {
    if (!times) requireReadable(path);
    if (!times) times = VideoFile(path).readTimes();
    if (file->seek(frame, *times)) return;
    *file = VideoFile(path);
    while (frame-- > 0 && file->pass()) {
    }
  };
  return video;
}

}  // namespace fragsight::media
