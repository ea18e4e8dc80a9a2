#pragma once

#include <chrono>
#include <deque>
#include <string>
#include <vector>

#include <fragsight/context.hpp>

#include "engine/handle.hpp"

namespace fragsight::engine {

/// To the time of that name, if there is one already.
void addTime(std::vector<PassTime>& times, const PassTime& time);

/// GPU time for each named pass of each frame. Does nothing unless enabled.
class PassTimer {
 public:
  /// Times the work that is issued while it lives. Spans do not nest.
  class Span {
   public:
    Span(PassTimer& timer, const std::string& name);
    ~Span();
    Span(const Span&) = delete;
    Span& operator=(const Span&) = delete;

   private:
    PassTimer& timer_;
    std::chrono::steady_clock::time_point start_;
  };

  PassTimer(Device& device, bool enabled) : device_(&device), enabled_(enabled) {}

  /// Forgets the spans of a frame that was never ended.
  void beginFrame() { recording_.clear(); }
  void endFrame();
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
  std::vector<Record> recording_;
  std::deque<std::vector<Record>> ended_;
  std::vector<Handle> spareQueries_;
};

}  // namespace fragsight::engine
