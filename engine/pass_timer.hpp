#pragma once

#include <chrono>
#include <deque>
#include <string>
#include <vector>

#include <fragsight/context.hpp>

#include "engine/handle.hpp"

namespace fragsight::engine {

/// Adds a time to the list, or to the time of the same name if the list has one.
void addTime(std::vector<PassTime>& times, const PassTime& time);

/// GPU time for each named pass of each frame. Does nothing unless enabled.
class PassTimer {
 public:
  /// Times the work that is issued while it lives. Spans do not nest.
  class Span {
   public:
    Span(PassTimer& timer, const std::string& name) : timer_(timer) { timer.beginSpan(name); }
    ~Span() { timer_.endSpan(); }
    Span(const Span&) = delete;
    Span& operator=(const Span&) = delete;

   private:
    PassTimer& timer_;
  };

  PassTimer(Device& device, bool enabled) : device_(&device), enabled_(enabled) {}

  /// Forgets the spans of a frame that was never ended.
  void beginFrame() { recording_.clear(); }
  void beginSpan(const std::string& name);
  void endSpan();
  void endFrame();
  [[nodiscard]] int endedFrames() const { return static_cast<int>(ended_.size()); }
  /// Returns whether `collect` would return at once.
  [[nodiscard]] bool ready() const;
  /// Waits for the oldest ended frame. Spans of one name are added up, in order of first use.
  std::vector<PassTime> collect();

 private:
  struct Record {
    PassTime time;
    Handle start, end;
  };
  Handle timestamp();

  Device* device_;
  bool enabled_;
  std::chrono::steady_clock::time_point spanStart_;
  std::vector<Record> recording_;
  std::deque<std::vector<Record>> ended_;
  std::vector<Handle> spareQueries_;
};

}  // namespace fragsight::engine
