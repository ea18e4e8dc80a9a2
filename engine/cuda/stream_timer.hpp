#pragma once

#include <string>
#include <vector>

#include <fragsight/context.hpp>

#include "engine/cuda/resources.hpp"

namespace fragsight::engine {

/// GPU time for each named stretch of one frame's kernels. Does nothing unless enabled.
class StreamTimer {
 public:
  /// The stream must outlive it.
  StreamTimer(Device& device, const CudaStream& stream, bool enabled)
      : device_(&device), stream_(&stream), enabled_(enabled) {}

  void start();
  /// Names what was launched since the last mark. A stretch with no name is left out.
  void mark(const std::string& name);
  /// Requires that the stream has passed the last mark. Stretches of one name are added up.
  [[nodiscard]] std::vector<PassTime> collect() const;

 private:
  Device* device_;
  const CudaStream* stream_;
  bool enabled_;
  std::vector<CudaEvent> events_;
  std::vector<std::string> names_;
};

}  // namespace fragsight::engine
