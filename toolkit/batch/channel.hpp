#pragma once

#include <chrono>
#include <condition_variable>
#include <deque>
#include <limits>
#include <mutex>
#include <optional>
#include <utility>

namespace fragsight::batch {

/// A queue between threads, which holds up a sender that is too far ahead.
template <typename Item>
class Channel {
 public:
  explicit Channel(std::size_t capacity = std::numeric_limits<std::size_t>::max()) : capacity_(capacity) {}

  /// Waits for room; an empty channel has room for any weight. False if it is closed.
  bool push(Item item, std::size_t weight = 1) {
    std::unique_lock lock(mutex_);
    roomy_.wait(lock, [&] { return closed_ || items_.empty() || load_ + weight <= capacity_; });
    if (closed_) return false;
    items_.emplace_back(std::move(item), weight);
    load_ += weight;
    lock.unlock();
    filled_.notify_one();
    return true;
  }

  /// Waits for an item. Nothing once the channel is closed and empty.
  std::optional<Item> pop() {
    std::unique_lock lock(mutex_);
    filled_.wait(lock, [&] { return closed_ || !items_.empty(); });
    if (items_.empty()) return std::nullopt;
    std::optional<Item> item(std::move(items_.front().first));
    load_ -= items_.front().second;
    items_.pop_front();
    lock.unlock();
    roomy_.notify_one();
    return item;
  }

  /// Whether `pop` would have to wait, and still would at the deadline.
  [[nodiscard]] bool starved(std::chrono::steady_clock::time_point deadline = {}) {
    std::unique_lock lock(mutex_);
    return !filled_.wait_until(lock, deadline, [&] { return closed_ || !items_.empty(); });
  }

  void close() {
    const std::scoped_lock lock(mutex_);
    closed_ = true;
    roomy_.notify_all();
    filled_.notify_all();
  }

 private:
  std::size_t capacity_;
  std::mutex mutex_;
  std::condition_variable roomy_;
  std::condition_variable filled_;
  std::deque<std::pair<Item, std::size_t>> items_;
  std::size_t load_ = 0;
  bool closed_ = false;
};

/// Closes a channel however its scope ends, so that the thread at the other end is not left waiting.
template <typename Item>
class Closer {
 public:
  explicit Closer(Channel<Item>& channel) : channel_(channel) {}
  Closer(const Closer&) = delete;
  Closer& operator=(const Closer&) = delete;
  ~Closer() { channel_.close(); }

 private:
  Channel<Item>& channel_;
};

}  // namespace fragsight::batch
