#pragma once

#include <chrono>
#include <utility>
#include <vector>

#include "engine/pass_timer.hpp"

namespace fragsight {

/// The time of each named stage that runs on the host. Records nothing unless enabled.
class HostTimer {
 public:
  explicit HostTimer(bool enabled) : enabled_(enabled) {}

  template <typename Work>
  void time(const char* name, Work work) {
    const auto start = std::chrono::steady_clock::now();
    work();
    const std::chrono::duration<double, std::milli> taken = std::chrono::steady_clock::now() - start;
    if (enabled_) engine::addTime(times_, {name, taken.count()});
  }

  /// Those since the last call.
  std::vector<PassTime> collect() { return std::exchange(times_, {}); }

 private:
  bool enabled_;
  std::vector<PassTime> times_;
};

}  // namespace fragsight
