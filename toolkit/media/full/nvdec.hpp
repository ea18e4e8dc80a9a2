#pragma once

#include "toolkit/media/full/ffmpeg.hpp"
#include "toolkit/media/video.hpp"

namespace fragsight::media {

/// One video's use of the GPU's decoders.
class NvdecSession {
 public:
  virtual ~NvdecSession() = default;

  /// For `AVCodecContext::hw_device_ctx`. The session must outlive that decoder.
  [[nodiscard]] virtual AVBufferRef* device() const = 0;
  /// Copies an NV12 frame out of the decoder's few surfaces. The bytes are whole when it returns.
  virtual void copy(const AVFrame& frame, YuvImage& image) = 0;
};

std::unique_ptr<NvdecSession> startSession(const std::shared_ptr<Nvdec>& nvdec);

}  // namespace fragsight::media
