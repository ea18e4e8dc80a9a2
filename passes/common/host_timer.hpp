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

  /// Gives what the work gives.
  template <typename Work>
  auto time(const char* name, const Work& work) {
    const auto start = std::chrono::steady_clock::now();
    if constexpr (std::is_void_v<decltype(work())>) {
      work();
      record(name, start);
    } else {
      auto result = work();
      record(name, start);
      return result;
    }
  }

  /// Those since the last call.
  std::vector<PassTime> collect() { return std::exchange(times_, {}); }

 private:
  void record(const char* name, std::chrono::steady_clock::time_point start) {
    const std::chrono::duration<double, std::milli> taken = std::chrono::steady_clock::now() - start;
    if (enabled_) engine::addTime(times_, {name, taken.count()});
  }

  bool enabled_;
  std::vector<PassTime> times_;
};

}  // namespace fragsight
