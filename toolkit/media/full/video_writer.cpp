#include "toolkit/media/video_writer.hpp"

#include <cmath>
#include <deque>
#include <limits>

#include "engine/fail.hpp"
#include "toolkit/media/full/encoder_choice.hpp"
#include "toolkit/media/full/sound_writer.hpp"

namespace fragsight::media {
namespace {

/// A frame over the matrix's own memory, which it keeps alive.
FramePointer frameOver(const cv::Mat& bytes, cv::Size size, AVPixelFormat format) {
  FramePointer frame = newFrame();
  const auto release = [](void* held, std::uint8_t* /*data*/) { delete static_cast<cv::Mat*>(held); };
  frame->buf[0] = allocated(av_buffer_create(bytes.data, bytes.step * bytes.rows, release, new cv::Mat(bytes), 0));
  frame->format = format;
  frame->width = size.width;
  frame->height = size.height;
  for (int plane = 0; plane < av_pix_fmt_count_planes(format); ++plane) {
    frame->data[plane] = bytes.data + bytes.step * size.height * plane;
    frame->linesize[plane] = static_cast<int>(bytes.step);
  }
  return frame;
}

/// Whether the bitstream states its matrix and range. Other codecs are read as BT.601, often despite the container.
bool statesColours(AVCodecID codec) {
  return codec == AV_CODEC_ID_H264 || codec == AV_CODEC_ID_HEVC || codec == AV_CODEC_ID_VP9 || codec == AV_CODEC_ID_AV1;
}

YuvImage inColours(const VideoPicture& picture, const YuvColour& colour) {
  if (!picture.planes) return yuvOf(picture.image, colour);
  const YuvImage& planes = *picture.planes;
  const bool alike = planes.colour.matrix == colour.matrix && planes.colour.fullRange == colour.fullRange;
  return alike ? planes : yuvOf(bgrOf(planes), colour);
}

class FfmpegWriter : public VideoWriter {
 public:
  FfmpegWriter(const VideoTarget& target, Encoding encoding)
      : target_(target), encoding_(std::move(encoding)), muxer_(target) {}

  void write(const TimedPicture& frame) override {
    if (!encoder_) start(frame);
    const FramePointer picture = encodable(frame.picture);
    picture->pts = std::max(last_ + minStep_, stampOf(frame.time - firstTime_));
    picture->quality = encoder_->global_quality;
    last_ = picture->pts;
    muxer_.encode(*encoder_, picture.get(), *stream_, period_);
    sound_ = frame.sound;
    soundShift_ = frame.soundShift - firstTime_;
    writeSound(frame.time - firstTime_);
  }

  void finish(bool allSound) override {
    if (!encoder_) return;
    muxer_.encode(*encoder_, nullptr, *stream_, period_);
    writeSound(allSound ? std::numeric_limits<double>::infinity()
                        : static_cast<double>(last_ + period_) * av_q2d(encoder_->time_base));
    for (SoundWriter& track : tracks_) track.finish();
    muxer_.finish();
  }

 private:
  [[nodiscard]] std::int64_t stampOf(double seconds) const {
    return std::llround(seconds / av_q2d(encoder_->time_base));
  }

  void start(const TimedPicture& first) {
    rgb_ = encoding_.lossless && !first.picture.planes;
    const AVCodec& codec = chooseEncoder(encoding_, muxer_.format(), rgb_);
    CodecPointer encoder(allocated(avcodec_alloc_context3(&codec)));
    describePictures(*encoder, first.picture);
    const double rate = std::clamp(target_.framesPerSecond, 0.01, 1000.0);
    encoder->framerate = av_d2q(rate, 60000);
    // All usual rates divide the first. MPEG-4 part 2 cannot state it, and older containers know only even steps.
    const bool uneven = muxer_.isMp4() || (muxer_.format().flags & AVFMT_VARIABLE_FPS) != 0 ||
                        std::string_view(muxer_.format().name).starts_with("matroska");
    encoder->time_base =
        uneven ? AVRational{1, codec.id == AV_CODEC_ID_MPEG4 ? 60000 : 120000} : av_inv_q(encoder->framerate);
    // MP4 takes a video's length from the times of decoding, which for uneven frames that are reordered fall short.
    if (muxer_.isMp4()) encoder->max_b_frames = 0;
    // x265 takes the count for that of the frames that it works on at once, and refuses to start with more.
    constexpr int kMaxHevcThreads = 15;
    encoder->thread_count =
        codec.id == AV_CODEC_ID_HEVC ? std::min(encoding_.threads, kMaxHevcThreads) : encoding_.threads;
    AVDictionary* settings = settingsFor(encoding_, *encoder, target_.live);
    stream_ = &muxer_.addStream(*encoder, &settings);
    stream_->avg_frame_rate = encoder->framerate;
    // Apple's players take HEVC under this tag alone.
    if (codec.id == AV_CODEC_ID_HEVC && muxer_.isMp4()) stream_->codecpar->codec_tag = MKTAG('h', 'v', 'c', '1');
    if (first.sound && muxer_.format().audio_codec != AV_CODEC_ID_NONE) {
      for (const Sound::Track& track : first.sound->tracks()) tracks_.emplace_back(muxer_, track);
    }
    muxer_.start();
    encoder_ = std::move(encoder);
    firstTime_ = first.time;
    period_ = std::max<std::int64_t>(stampOf(1 / rate), 1);
    // Two frames must not fall on one tick of the container's clock.
    minStep_ = av_rescale_q_rnd(1, stream_->time_base, encoder_->time_base, AV_ROUND_UP);
    last_ = -minStep_;
  }

  void describePictures(AVCodecContext& encoder, const VideoPicture& first) {
    colour_ = first.planes ? first.planes->colour : YuvColour{.matrix = YuvColour::kBt709};
    if (!encoding_.lossless && !statesColours(encoder.codec->id)) {
      colour_.matrix = YuvColour::kBt601;
      colour_.fullRange = false;
    }
    const cv::Size size = rgb_ ? first.size() : YuvImage{first.size()}.evenSize();
    encoder.width = size.width;
    encoder.height = size.height;
    encoder.sample_aspect_ratio = {1, 1};
    const AVPixelFormat given = rgb_ ? AV_PIX_FMT_BGR24 : AV_PIX_FMT_NV12;
    const auto* formats = formatsOf<AVPixelFormat>(*encoder.codec);
    encoder.pix_fmt = formats != nullptr ? avcodec_find_best_pix_fmt_of_list(formats, given, 0, nullptr) : given;
    const AVPixFmtDescriptor& pixels = *av_pix_fmt_desc_get(encoder.pix_fmt);
    const bool asRgb = (pixels.flags & (AV_PIX_FMT_FLAG_RGB | AV_PIX_FMT_FLAG_PAL)) != 0;
    if (encoding_.lossless && asRgb != rgb_)
      fail(ErrorKind::Argument, "the encoder {} would change the colours; use --codec h264 or ffv1",
           encoder.codec->name);
    const bool fullRange = asRgb || colour_.fullRange || std::string_view(pixels.name).starts_with("yuvj");
    encoder.color_range = fullRange ? AVCOL_RANGE_JPEG : AVCOL_RANGE_MPEG;
    encoder.colorspace = asRgb ? AVCOL_SPC_RGB : static_cast<AVColorSpace>(colour_.matrix);
    encoder.color_primaries = static_cast<AVColorPrimaries>(colour_.primaries);
    encoder.color_trc = static_cast<AVColorTransferCharacteristic>(colour_.transfer);
  }

  /// In the encoder's size and format.
  FramePointer encodable(const VideoPicture& picture) {
    FramePointer given;
    if (rgb_ && !picture.planes) {
      given = frameOver(picture.image, picture.size(), AV_PIX_FMT_BGR24);
    } else {
      const YuvImage planes = inColours(picture, colour_);
      given = frameOver(planes.bytes, planes.evenSize(), AV_PIX_FMT_NV12);
    }
    if (given->format == encoder_->pix_fmt && given->width == encoder_->width && given->height == encoder_->height)
      return given;
    FramePointer fitted = newFrame();
    fitted->format = encoder_->pix_fmt;
    fitted->width = encoder_->width;
    fitted->height = encoder_->height;
    scaler_.reset(sws_getCachedContext(scaler_.release(), given->width, given->height,
                                       static_cast<AVPixelFormat>(given->format), fitted->width, fitted->height,
                                       encoder_->pix_fmt, SWS_AREA | SWS_ACCURATE_RND, nullptr, nullptr, nullptr));
    if (!scaler_ || av_frame_get_buffer(fitted.get(), 0) < 0)
      fail(ErrorKind::File, "cannot write {}: its frames cannot be converted", target_.path.string());
    constexpr int kOne = 1 << 16;
    const int* matrix = sws_getCoefficients(colour_.matrix);
    sws_setColorspaceDetails(scaler_.get(), matrix, colour_.fullRange ? 1 : 0, matrix,
                             encoder_->color_range == AVCOL_RANGE_JPEG ? 1 : 0, 0, kOne, kOne);
    sws_scale(scaler_.get(), given->data, given->linesize, 0, given->height, fitted->data, fitted->linesize);
    return fitted;
  }

  void writeSound(double until) {
    if (!sound_) return;
    // An encoder's first packets come just before the start, and the later ones need them.
    constexpr double kMaxLead = 0.1;
    for (const Sound::Packet& packet : sound_->takeUntil(until - soundShift_)) {
      const double time = packet.time + soundShift_;
      if (time > -kMaxLead && packet.track < tracks_.size()) tracks_[packet.track].write(*packet.packet, time);
    }
  }

  VideoTarget target_;
  Encoding encoding_;
  Muxer muxer_;
  CodecPointer encoder_;  ///< It is null until the file has been started.
  AVStream* stream_ = nullptr;
  ScalerPointer scaler_;
  std::deque<SoundWriter> tracks_;
  std::shared_ptr<Sound> sound_;
  double soundShift_ = 0;
  YuvColour colour_;
  bool rgb_ = false;
  double firstTime_ = 0;
  // These are in the encoder's time base.
  std::int64_t period_ = 1;
  std::int64_t minStep_ = 1;
  std::int64_t last_ = 0;
};

}  // namespace

std::unique_ptr<VideoWriter> createVideo(const VideoTarget& target, const Encoding& encoding) {
  return std::make_unique<FfmpegWriter>(target, encoding);
}

}  // namespace fragsight::media
