#include "toolkit/media/full/encoder_choice.hpp"

#include <algorithm>
#include <cmath>

#include "engine/fail.hpp"
#include "passes/common/text.hpp"
#include "toolkit/media/full/muxer.hpp"

namespace fragsight::media {
namespace {

const AVCodec& encoderNamed(const std::string& typed) {
  std::string name = lowerCased(typed);
  std::erase(name, '.');
  if (name == "h265") name = "hevc";
  const AVCodecDescriptor* codec = avcodec_descriptor_get_by_name(name.c_str());
  const AVCodec* encoder =
      codec != nullptr ? avcodec_find_encoder(codec->id) : avcodec_find_encoder_by_name(name.c_str());
  if (encoder == nullptr || encoder->type != AVMEDIA_TYPE_VIDEO)
    fail(ErrorKind::Argument, "FFmpeg here has no video encoder for --codec {}; try h264, hevc, vp9 or ffv1", typed);
  return *encoder;
}

/// Encoders on a GPU are listed even where there is none, so they are taken only by name.
const AVCodec& defaultEncoder(const AVOutputFormat& container, bool lossless) {
  for (const char* name : {"libx264", lossless ? "ffv1" : "libopenh264", "libvpx-vp9", "mpeg4"}) {
    const AVCodec* encoder = avcodec_find_encoder_by_name(name);
    if (encoder != nullptr && canHold(container, encoder->id)) return *encoder;
  }
  const AVCodec* own = avcodec_find_encoder(container.video_codec);
  if (own == nullptr) fail(ErrorKind::Argument, "FFmpeg here has no encoder for {}", container.name);
  return *own;
}

bool hasOption(const AVCodec& encoder, const char* name) {
  const AVClass* options = encoder.priv_class;
  return options != nullptr &&
         av_opt_find(static_cast<void*>(&options), name, nullptr, 0, AV_OPT_SEARCH_FAKE_OBJ) != nullptr;
}

bool isX264(const AVCodec& encoder) { return std::string_view(encoder.name).starts_with("libx264"); }
bool isX265(const AVCodec& encoder) { return std::string_view(encoder.name) == "libx265"; }

bool canBeLossless(const AVCodec& encoder) {
  const int traits = avcodec_descriptor_get(encoder.id)->props;
  return isX264(encoder) || isX265(encoder) || hasOption(encoder, "lossless") || (traits & AV_CODEC_PROP_LOSSY) == 0;
}

}  // namespace

const AVCodec& chooseEncoder(const Encoding& encoding, const AVOutputFormat& container, bool rgb) {
  const AVCodec& encoder =
      encoding.codec.empty() ? defaultEncoder(container, encoding.lossless) : encoderNamed(encoding.codec);
  if (encoder.id != container.video_codec && !canHold(container, encoder.id))
    fail(ErrorKind::Argument, "{} cannot hold {} video; name an .mkv file", container.name,
         avcodec_get_name(encoder.id));
  if (encoding.lossless && !canBeLossless(encoder))
    fail(ErrorKind::Argument, "the encoder {} is never lossless; use --codec h264 or ffv1", encoder.name);
  const AVCodec* forRgb = avcodec_find_encoder_by_name("libx264rgb");
  return rgb && isX264(encoder) && forRgb != nullptr ? *forRgb : encoder;
}

AVDictionary* settingsFor(const Encoding& encoding, AVCodecContext& encoder, bool live) {
  const AVCodec& codec = *encoder.codec;
  AVDictionary* settings = nullptr;
  const auto set = [&](const char* name, const std::string& value) { av_dict_set(&settings, name, value.c_str(), 0); };
  if (isX264(codec) || isX265(codec)) set("preset", encoding.preset.empty() ? "veryfast" : encoding.preset);
  if (live && (isX264(codec) || isX265(codec))) set("tune", "zerolatency");
  if (isX265(codec)) set("x265-params", encoding.lossless ? "log-level=none:lossless=1" : "log-level=none");
  // The defaults of libvpx and libaom take seconds for a frame.
  if (hasOption(codec, "cpu-used")) set("cpu-used", "5");
  if (hasOption(codec, "row-mt")) set("row-mt", "1");
  constexpr int kDefaultQuality = 23;
  const int quality = encoding.quality.value_or(kDefaultQuality);
  if (encoding.lossless) {
    set(isX264(codec) ? "qp" : "lossless", isX264(codec) ? "0" : "1");
  } else if (hasOption(codec, "crf") || hasOption(codec, "cq")) {
    set(hasOption(codec, "crf") ? "crf" : "cq", std::to_string(quality));
    encoder.bit_rate = 0;
  } else {
    // The older codecs have a quantiser from 1 to 31, which doubles about as often as x264's steps do.
    encoder.flags |= AV_CODEC_FLAG_QSCALE;
    encoder.global_quality =
        static_cast<int>(FF_QP2LAMBDA * std::clamp(4 * std::exp2((quality - kDefaultQuality) / 6.0), 1.0, 31.0));
    encoder.bit_rate = std::int64_t{4} * encoder.width * encoder.height;
  }
  return settings;
}

std::string checkEncoding(const Encoding& encoding, const std::string& extension) {
  const AVOutputFormat& container = containerFor(extension);
  const AVCodec& encoder = chooseEncoder(encoding, container, false);
  const bool lacking = encoding.codec.empty() && encoder.id != AV_CODEC_ID_H264 &&
                       avformat_query_codec(&container, AV_CODEC_ID_H264, FF_COMPLIANCE_NORMAL) == 1;
  return lacking ? fmt::format("FFmpeg here has no H.264 encoder, so video is written with {}", encoder.name) : "";
}

std::string extensionFor(const Encoding& encoding) {
  return canHold(containerFor(".mp4"), chooseEncoder(encoding, containerFor(".mkv"), false).id) ? ".mp4" : ".mkv";
}

}  // namespace fragsight::media
