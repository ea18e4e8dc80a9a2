#include <cstdarg>
#include <mutex>
#include <string_view>

#include "toolkit/media/full/frame_decoder.hpp"

namespace fragsight::media {

void takeOverFfmpegLog() {
  static std::once_flag once;
  // Some demuxers and decoders tell of damage only in the log.
  std::call_once(once, av_log_set_callback, [](void* sender, int level, const char* format, va_list /*values*/) {
    if (level > AV_LOG_INFO || sender == nullptr) return;
    const AVClass* const kind = *static_cast<const AVClass**>(sender);
    if (kind == avformat_get_class()) {
      const auto& file = *static_cast<AVFormatContext*>(sender);
      auto* const demuxer = file.pb != nullptr ? static_cast<Demuxer*>(file.opaque) : nullptr;
      if (demuxer != nullptr && level <= AV_LOG_ERROR) demuxer->noteError(file);
      // FFmpeg 4's parsers drop a packet's flag of damage, which leaves this warning.
      if (demuxer != nullptr && LIBAVFORMAT_VERSION_MAJOR < 59 &&
          std::string_view(format).starts_with("Packet corrupt"))
        demuxer->notePartialPacket(file);
    } else if (kind == avcodec_get_class()) {
      const auto& codec = *static_cast<AVCodecContext*>(sender);
      if (codec.opaque != nullptr) static_cast<FrameDecoder*>(codec.opaque)->noteMessage(codec, level, format);
    }
  });
}

}  // namespace fragsight::media
