#pragma once

#include <fmt/core.h>

#include <optional>
#include <string>

#include "engine/device.hpp"

namespace fragsight::bench {

/// The memory that a context has taken since the gauge was made. Give each case a new context, so that the driver's
/// own allocations count too.
class MemoryGauge {
 public:
  explicit MemoryGauge(Context context) : context_(std::move(context)), freeBefore_(freeBytes()) {}

  [[nodiscard]] std::string text() const {
    std::string text = fmt::format("{:.0f} MB", megabytes(context_.allocatedBytes()));
    if (const auto freeNow = freeBytes(); freeBefore_ && freeNow) {
      text += fmt::format(" ({:.0f} by the driver)", megabytes(*freeBefore_) - megabytes(*freeNow));
    }
    return text;
  }

 private:
  static double megabytes(std::size_t bytes) { return static_cast<double>(bytes) / 1e6; }

  [[nodiscard]] std::optional<std::size_t> freeBytes() const {
    const engine::Device::Scope scope(deviceOf(context_));
    return deviceOf(context_).freeBytes();
  }

  Context context_;
  std::optional<std::size_t> freeBefore_;
};

}  // namespace fragsight::bench
