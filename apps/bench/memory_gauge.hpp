#pragma once

#include <optional>

#include "engine/cuda_status.hpp"
#include "engine/device.hpp"

namespace fragsight::bench {

/// Returns why CUDA cannot be used, or starts it. A process pays for its context once, so no gauge counts that.
inline std::string startCuda(std::optional<int> device) {
  const Context context = Context::headless(device);
  engine::shrinkCudaStacks(context, Cuda::Auto);
  return context.cuda().problem;
}

/// The memory that a context has taken since the gauge was made. Give each case a new context, so that the driver's
/// own allocations count too.
class MemoryGauge {
 public:
  explicit MemoryGauge(Context context) : context_(std::move(context)), freeBefore_(freeBytes()) {}

  /// As the driver counts, where it tells, and else as fragsight does.
  [[nodiscard]] double megabytes() const {
    const auto freeNow = freeBytes();
    if (!freeBefore_ || !freeNow) return static_cast<double>(context_.allocatedBytes()) / 1e6;
    return (static_cast<double>(*freeBefore_) - static_cast<double>(*freeNow)) / 1e6;
  }

 private:
  [[nodiscard]] std::optional<std::size_t> freeBytes() const {
    const engine::Device::Scope scope(deviceOf(context_));
    return deviceOf(context_).freeBytes();
  }

  Context context_;
  std::optional<std::size_t> freeBefore_;
};

}  // namespace fragsight::bench
