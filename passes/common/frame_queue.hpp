#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "engine/fail.hpp"
#include "engine/transfer.hpp"
#include "engine/workspace.hpp"

namespace fragsight {

inline int checkedFramesInFlight(int depth) {
  requireRange("the number of frames in flight", depth, 1, 64);
  return depth;
}

/// A pipeline's frames in flight, oldest first. Each has a list of results, and the plan by which to read it.
template <typename Plan, typename List = engine::AppendList>
class FrameQueue {
 public:
  struct Slot {
    List list;
    std::shared_ptr<const Plan> plan;
  };

  FrameQueue(engine::Workspace& workspace, int depth)
      : FrameQueue(workspace, depth, [&] { return List(workspace.device()); }) {}

  FrameQueue(engine::Workspace& workspace, int depth, const std::function<List()>& makeList)
      : timer_(&workspace.timer()) {
    checkedFramesInFlight(depth);
    for (int i = 0; i < depth; ++i) slots_.push_back({makeList(), {}});
  }

  /// `issue` fills a slot. If it throws, the queue is as it was.
  template <typename Issue>
  void push(Issue issue) {
    if (size_ == std::ssize(slots_)) {
      fail(ErrorKind::Argument, "the most frames allowed, {}, are in flight already; collect one, or allow more",
           size_);
    }
    timer_->beginFrame();
    issue(slots_[(oldest_ + size_) % slots_.size()]);
    timer_->endFrame();
    ++size_;
  }

  /// Valid until the next `push`.
  Slot& pop() {
    if (size_ == 0) fail(ErrorKind::Argument, "no frame is in flight; submit one before collecting");
    Slot& slot = slots_[oldest_];
    oldest_ = (oldest_ + 1) % slots_.size();
    --size_;
    passTimes_ = timer_->collect();
    return slot;
  }

  void requireEmpty(const char* call) const {
    if (size_ > 0) fail(ErrorKind::Argument, "frames are in flight; collect them before calling {}", call);
  }

  [[nodiscard]] int size() const { return size_; }
  /// Of the frame popped last.
  [[nodiscard]] const std::vector<PassTime>& passTimes() const { return passTimes_; }

 private:
  engine::PassTimer* timer_;
  std::vector<Slot> slots_;
  std::size_t oldest_ = 0;
  int size_ = 0;
  std::vector<PassTime> passTimes_;
};

}  // namespace fragsight
