#include "engine/cuda/stream_timer.hpp"

#include "engine/pass_timer.hpp"

namespace fragsight::engine {

void StreamTimer::start() {
  names_.clear();
  mark({});
}

void StreamTimer::mark(const std::string& name) {
  if (!enabled_) return;
  if (events_.size() == names_.size()) events_.emplace_back(*device_, true);
  events_[names_.size()].record(*stream_);
  names_.push_back(name);
}

std::vector<PassTime> StreamTimer::collect() const {
  std::vector<PassTime> times;
  for (std::size_t i = 1; i < names_.size(); ++i) {
    if (!names_[i].empty()) addTime(times, {names_[i], events_[i].millisecondsSince(events_[i - 1])});
  }
  return times;
}

}  // namespace fragsight::engine
