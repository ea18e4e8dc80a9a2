#pragma once

#include <deque>

#include "passes/core/pipeline.hpp"
#include "toolkit/batch/input_frame.hpp"
#include "toolkit/batch/settings.hpp"

namespace fragsight::batch {

/// The objects that a tracker is yet to be given, each in its own frame.
class PendingObjects {
 public:
  PendingObjects(const std::vector<Outline>& outlines, Pipeline& pipeline);

  [[nodiscard]] bool anyDueIn(const InputFrame& frame) const;
  /// Adds those that are due, and gives all the tracks if it added any. A refusal becomes one of the frame's problems.
  std::optional<Result> add(InputFrame& frame);
  /// Says which were never due, and returns whether there are any.
  [[nodiscard]] bool reportLeft() const;

 private:
  std::deque<Outline> waiting_;
  Pipeline* pipeline_;
};

}  // namespace fragsight::batch
