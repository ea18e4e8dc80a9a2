#include "toolkit/media/full/muxer.hpp"

#include "engine/fail.hpp"
#include "toolkit/outputs/descriptor.hpp"

namespace fragsight::media {

const AVOutputFormat& containerFor(const std::string& extension) {
  // By its extension, FFmpeg would write the first for an iPod.
  const std::string type = extension == ".m4v" || extension.empty() ? ".mp4" : extension;
  const AVOutputFormat* format = av_guess_format(nullptr, ("video" + type).c_str(), nullptr);
  if (format == nullptr || format->video_codec == AV_CODEC_ID_NONE || (format->flags & AVFMT_NOFILE) != 0)
    fail(ErrorKind::Argument, "video cannot be written as {}; name an .mp4 or an .mkv file", extension);
  return *format;
}

bool canHold(const AVOutputFormat& container, AVCodecID codec) {
  // MPEG's streams keep no list, so FFmpeg knows only of their default codecs.
  const std::string_view name = container.name;
  if (name.starts_with("mpeg") && codec == AV_CODEC_ID_H264) return true;
  if (name == "mpegts" && (codec == AV_CODEC_ID_HEVC || codec == AV_CODEC_ID_AAC)) return true;
  return avformat_query_codec(&container, codec, FF_COMPLIANCE_NORMAL) == 1;
}

Muxer::Muxer(const VideoTarget& target) : target_(target) {
  takeOverFfmpegLog();
  // Absolute, so that the start of a name is never taken for a protocol.
  const std::string name = target.path == "-" ? "pipe:1" : std::filesystem::absolute(target.path).string();
  const AVOutputFormat* container = &containerFor(containerTypeOf(target.path));
  avformat_alloc_output_context2(&file_, const_cast<ConstSince5<AVOutputFormat>*>(container), nullptr, name.c_str());
  // Without it, Matroska holds random numbers, and no two runs would give the same bytes.
  allocated(file_)->flags |= AVFMT_FLAG_BITEXACT;
}

Muxer::~Muxer() {
  avio_closep(&file_->pb);
  avformat_free_context(file_);
}

bool Muxer::isMp4() const {
  const std::string_view name = format().name;
  return name == "mp4" || name == "mov" || name == "3gp";
}

bool Muxer::isStreaming() const {
  std::error_code missing;
  return target_.live || target_.path == "-" || std::filesystem::is_other(target_.path, missing);
}

void Muxer::check(int status) const {
  if (status >= 0 && file_->pb != nullptr) status = file_->pb->error;
  if (status >= 0) return;
  constexpr int kMaxErrno = 4095;
  if (-status > kMaxErrno) fail(ErrorKind::File, "cannot write {}: {}", target_.path.string(), describeStatus(status));
  errno = -status;
  outputs::failToWrite(target_.path);
}

AVStream& Muxer::addStream() { return *allocated(avformat_new_stream(file_, nullptr)); }

AVStream& Muxer::addStream(AVCodecContext& encoder, AVDictionary** settings) {
  if ((format().flags & AVFMT_GLOBALHEADER) != 0) encoder.flags |= AV_CODEC_FLAG_GLOBAL_HEADER;
  const char* const name = encoder.codec->name;
  const int status = avcodec_open2(&encoder, nullptr, settings);
  if (settings != nullptr) av_dict_free(settings);
  if (status < 0) {
    fail(ErrorKind::File, "cannot write {}: the encoder {} refuses {}", target_.path.string(), name,
         encoder.width > 0 ? fmt::format("{}x{} with these options", encoder.width, encoder.height) : "the sound");
  }
  AVStream& stream = addStream();
  avcodec_parameters_from_context(stream.codecpar, &encoder);
  stream.time_base = encoder.time_base;
  return stream;
}

void Muxer::start() {
  check(avio_open(&file_->pb, file_->url, AVIO_FLAG_WRITE));
  const bool streaming = isStreaming();
  AVDictionary* settings = nullptr;
  // With its index first, a browser starts to play before it has the whole file.
  const char* const layout = streaming ? "frag_keyframe+delay_moov+default_base_moof+skip_trailer" : "faststart";
  if (isMp4()) av_dict_set(&settings, "movflags", layout, 0);
  if (streaming)
    av_dict_set(&settings, isMp4() ? "frag_duration" : "cluster_time_limit", isMp4() ? "500000" : "200", 0);
  if (streaming) file_->flush_packets = 1;
  const int status = avformat_write_header(file_, &settings);
  av_dict_free(&settings);
  check(status);
}

void Muxer::write(AVPacket& packet, AVRational timeBase, const AVStream& stream) {
  av_packet_rescale_ts(&packet, timeBase, stream.time_base);
  packet.stream_index = stream.index;
  packet.pos = -1;
  check(av_interleaved_write_frame(file_, &packet));
}

void Muxer::encode(AVCodecContext& encoder, const AVFrame* frame, const AVStream& stream, std::int64_t duration) {
  int status = avcodec_send_frame(&encoder, frame);
  while (status >= 0) {
    status = avcodec_receive_packet(&encoder, packet_.get());
    if (status < 0) break;
    if (packet_->duration == 0) packet_->duration = duration;
    write(*packet_, encoder.time_base, stream);
  }
  if (status != AVERROR(EAGAIN) && status != AVERROR_EOF) check(status);
}

void Muxer::finish() {
  check(av_write_trailer(file_));
  check(avio_closep(&file_->pb));
}

}  // namespace fragsight::media
