#pragma once

#include <algorithm>
#include <deque>

#include "apps/viewer/feed.hpp"

namespace fragsight::viewer {

/// The times of the last frames that were shown.
class Timings {
 public:
  /// In milliseconds.
  struct Entry {
    Clock::time_point shown;
    double delay;     ///< From capture until the buffers have been swapped.
    double pipeline;  ///< The part of that which the pipeline took.
    double added = delay - pipeline;
  };

  void add(const Entry& frame) {
    if (frames_.size() == kKept) frames_.pop_front();
    frames_.push_back(frame);
    ++count_;
  }

  /// Among the last `frames`, the value that this share of them stays within.
  [[nodiscard]] double quantile(double Entry::*field, double share, std::size_t frames = kKept) const {
    std::vector<double> values;
    for (auto frame = frames_.rbegin(); frame != frames_.rend() && values.size() < frames; ++frame)
      values.push_back((*frame).*field);
    if (values.empty()) return 0;
    const auto chosen = values.begin() + static_cast<int>(share * static_cast<double>(values.size() - 1));
    std::ranges::nth_element(values, chosen);
    return *chosen;
  }

  /// Over the last two seconds.
  [[nodiscard]] double framesPerSecond() const {
    const auto first = std::ranges::lower_bound(frames_, Clock::now() - std::chrono::seconds(2), {}, &Entry::shown);
    const auto gaps = frames_.end() - first - 1;
    return gaps > 0 ? static_cast<double>(gaps) / seconds(frames_.back().shown - first->shown) : 0;
  }

  [[nodiscard]] int count() const { return count_; }

 private:
  static constexpr std::size_t kKept = 1000;
  std::deque<Entry> frames_;
  int count_ = 0;
};

}  // namespace fragsight::viewer
