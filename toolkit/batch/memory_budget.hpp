#pragma once

#include <condition_variable>
#include <limits>
#include <map>
#include <mutex>

namespace fragsight::batch {

/// Bounds the memory of numbered frames that are made in any order and used in their own.
class MemoryBudget {
 public:
  explicit MemoryBudget(std::size_t bytes) : budget_(bytes) {}

  /// Waits for room. The frame that is to be used next never waits, since only its use makes room.
  void take(std::size_t frame, std::size_t bytes) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return frame <= next_ || taken_ + bytes <= budget_; });
    taken_ += shares_[frame] = bytes;
  }

  /// The frames before this one have been used.
  void moveTo(std::size_t frame) {
    const std::scoped_lock lock(mutex_);
    next_ = frame;
    for (; !shares_.empty() && shares_.begin()->first < frame; shares_.erase(shares_.begin()))
      taken_ -= shares_.begin()->second;
    changed_.notify_all();
  }

  void releaseAll() { moveTo(std::numeric_limits<std::size_t>::max()); }

 private:
  std::size_t budget_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::map<std::size_t, std::size_t> shares_;
  std::size_t taken_ = 0;
  std::size_t next_ = 0;
};

}  // namespace fragsight::batch
