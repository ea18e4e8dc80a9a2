#include <cstdarg>
#include <mutex>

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
      if (level <= AV_LOG_ERROR && file.opaque != nullptr && file.pb != nullptr)
        static_cast<Demuxer*>(file.opaque)->noteError(file);
    } else if (kind == avcodec_get_class()) {
      const auto& codec = *static_cast<AVCodecContext*>(sender);
      if (codec.opaque != nullptr) static_cast<FrameDecoder*>(codec.opaque)->noteMessage(codec, level, format);
    }
  });
}

}  // namespace fragsight::media
