#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "engine/transfer.hpp"
#include "engine/workspace.hpp"

namespace fragsight {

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
    for (int i = 0; i < depth; ++i) slots_.push_back({makeList(), {}});
  }

  /// `issue` fills a free slot, of which there must be one. If it throws, the queue is as it was.
  template <typename Issue>
  void push(Issue issue) {
    timer_->beginFrame();
    issue(slots_[(oldest_ + size_) % slots_.size()]);
    timer_->endFrame();
    ++size_;
  }

  /// Valid until the next `push`.
  Slot& pop() {
    Slot& slot = slots_[oldest_];
    oldest_ = (oldest_ + 1) % slots_.size();
    --size_;
    passTimes_ = timer_->collect();
    return slot;
  }

  [[nodiscard]] Slot& oldest() { return slots_[oldest_]; }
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
