#pragma once

#include <condition_variable>
#include <mutex>
#include <utility>

#include "toolkit/batch/input_frame.hpp"

namespace fragsight::batch {

/// The one frame that a live input has waiting.
class NewestFrame {
 public:
  /// Waits until the deadline for the frame before to be taken, and then takes its place. Returns whether it did so,
  /// in which case the new frame counts one more as dropped.
  bool put(InputFrame frame, std::chrono::steady_clock::time_point deadline) {
    std::unique_lock lock(mutex_);
    const bool replaces = !taken_.wait_until(lock, deadline, [this] { return !frame_; });
    if (replaces) ++*frame.dropped;
    frame_ = std::move(frame);
    return replaces;
  }

  /// Requires a `put` that returned false, for each call.
  InputFrame take() {
    const std::scoped_lock lock(mutex_);
    taken_.notify_one();
    return *std::exchange(frame_, std::nullopt);
  }

 private:
  std::mutex mutex_;
  std::condition_variable taken_;
  std::optional<InputFrame> frame_;
};

}  // namespace fragsight::batch
