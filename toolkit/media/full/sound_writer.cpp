#include "toolkit/media/full/sound_writer.hpp"

#include <cmath>

#include "engine/fail.hpp"
#include "toolkit/media/full/channels.hpp"

namespace fragsight::media {
namespace {

bool mayBeCopied(const Muxer& muxer, const AVCodecParameters& audio) {
  const AVCodecID codec = audio.codec_id;
  // Only an MP4 whose index is written last can do without AAC's header, which MPEG-TS lacks.
  if (codec == AV_CODEC_ID_AAC && audio.extradata_size == 0 && (!muxer.isMp4() || muxer.isStreaming())) return false;
  // MP4 can hold more than browsers play.
  if (muxer.isMp4()) return codec == AV_CODEC_ID_AAC || (codec == AV_CODEC_ID_MP3 && audio.sample_rate >= 16000);
  return avformat_query_codec(&muxer.format(), codec, FF_COMPLIANCE_NORMAL) == 1;
}

}  // namespace

SoundWriter::SoundWriter(Muxer& muxer, const Sound::Track& track) : muxer_(muxer), timeBase_(track.timeBase) {
  if (mayBeCopied(muxer, *track.parameters)) {
    stream_ = &muxer.addStream();
    avcodec_parameters_copy(stream_->codecpar, track.parameters.get());
    stream_->codecpar->codec_tag = 0;
    stream_->time_base = timeBase_;
  } else {
    startEncoder(*track.parameters);
  }
  if (!track.language.empty()) av_dict_set(&stream_->metadata, "language", track.language.c_str(), 0);
}

void SoundWriter::startEncoder(const AVCodecParameters& source) {
  decoder_.reset(allocated(avcodec_alloc_context3(avcodec_find_decoder(source.codec_id))));
  avcodec_parameters_to_context(decoder_.get(), &source);
  decoder_->pkt_timebase = timeBase_;
  const bool takesAac = canHold(muxer_.format(), AV_CODEC_ID_AAC);
  const AVCodec* codec = avcodec_find_encoder(takesAac ? AV_CODEC_ID_AAC : muxer_.format().audio_codec);
  if (codec == nullptr || avcodec_open2(decoder_.get(), nullptr, nullptr) < 0)
    fail(ErrorKind::File, "its {} sound cannot be converted", avcodec_get_name(source.codec_id));
  encoder_.reset(allocated(avcodec_alloc_context3(codec)));
  constexpr int kRate = 48000;  // Every encoder takes it.
  constexpr int kBitsForChannel = 80000;
  encoder_->sample_rate = kRate;
  encoder_->time_base = {1, kRate};
  encoder_->sample_fmt = *formatsOf<AVSampleFormat>(*codec);
  setChannels(*encoder_, std::min(channelCount(source), 2));
  encoder_->bit_rate = std::int64_t{kBitsForChannel} * channelCount(*encoder_);
  stream_ = &muxer_.addStream(*encoder_);
}

void SoundWriter::write(AVPacket& packet, double time) {
  if (decoder_) {
    // A damaged packet costs only its own sound.
    if (avcodec_send_packet(decoder_.get(), &packet) >= 0) takeDecoded(time);
    return;
  }
  const std::int64_t stamp = std::llround(time / av_q2d(timeBase_));
  if (next_ && stamp < *next_) return;
  next_ = stamp + std::max<std::int64_t>(packet.duration / 2, 1);
  packet.pts = packet.dts = stamp;
  muxer_.write(packet, timeBase_, *stream_);
}

void SoundWriter::takeDecoded(double time) {
  for (const FramePointer frame = newFrame(); avcodec_receive_frame(decoder_.get(), frame.get()) >= 0;) {
    if (!hasChannelLayout(*frame)) setChannels(*frame, channelCount(*frame));
    // The first frame says what the samples are, and a broadcast may change that at any time.
    if (!resampler_ || swr_convert_frame(resampler_.get(), nullptr, frame.get()) < 0) {
      SwrContext* made = newResampler(*frame, *encoder_);
      resampler_.reset(allocated(made), Freed<swr_free>());
      if (swr_init(made) < 0 || swr_convert_frame(made, nullptr, frame.get()) < 0)
        fail(ErrorKind::File, "its sound cannot be converted");
    }
    // Samples follow one another, but for a gap in the recording.
    const std::int64_t stamp = std::llround(time * encoder_->sample_rate);
    if (!next_ || stamp > *next_ + encoder_->sample_rate / 4) next_ = stamp;
    encodeWaiting(false);
  }
}

void SoundWriter::encodeWaiting(bool all) {
  constexpr int kSpare = 256;  // The resampler's filter needs the samples that follow.
  const int length = encoder_->frame_size > 0 ? encoder_->frame_size : 1024;
  while (all || swr_get_delay(resampler_.get(), encoder_->sample_rate) >= length + kSpare) {
    const FramePointer frame = newFrame();
    frame->format = encoder_->sample_fmt;
    frame->nb_samples = length;
    setChannels(*frame, channelCount(*encoder_));
    if (av_frame_get_buffer(frame.get(), 0) < 0) throw std::bad_alloc();
    std::array<const std::uint8_t*, 64> none{};
    frame->nb_samples = swr_convert(resampler_.get(), frame->data, length, all ? nullptr : none.data(), 0);
    if (frame->nb_samples <= 0) return;
    frame->pts = *next_;
    *next_ += frame->nb_samples;
    muxer_.encode(*encoder_, frame.get(), *stream_);
    if (frame->nb_samples < length) return;
  }
}

void SoundWriter::finish() {
  if (resampler_) encodeWaiting(true);
  if (encoder_) muxer_.encode(*encoder_, nullptr, *stream_);
}

}  // namespace fragsight::media
