#include "toolkit/batch/pending_objects.hpp"

#include "engine/fail.hpp"
#include "toolkit/batch/progress.hpp"

namespace fragsight::batch {

PendingObjects::PendingObjects(const std::vector<Outline>& outlines, Pipeline& pipeline)
    : waiting_(outlines.begin(), outlines.end()), pipeline_(&pipeline) {
  std::ranges::stable_sort(waiting_, {}, [](const Outline& outline) { return outline.frame.value_or(0); });
}

bool PendingObjects::anyDueIn(const InputFrame& frame) const {
  return !waiting_.empty() && frame.prepared && frame.error.empty() && waiting_.front().frame <= frame.index;
}

std::optional<Result> PendingObjects::add(InputFrame& frame) {
  std::optional<Result> tracks;
  for (; anyDueIn(frame); waiting_.pop_front()) {
    const Outline& outline = waiting_.front();
    if (outline.frame.value_or(frame.index) != frame.index)
      say(fmt::format("{}: that frame is not read, so the object starts in frame {}", outline.asTyped, frame.index));
    try {
      tracks = pipeline_->add(pipeline_->converted(*frame.prepared), outline.quad);
    } catch (const Error& error) {
      if (error.kind() != ErrorKind::Argument) throw;
      frame.problems.push_back(fmt::format("{}: {}", outline.asTyped, error.what()));
    }
  }
  return tracks;
}

bool PendingObjects::reportLeft() const {
  for (const Outline& outline : waiting_)
    say(fmt::format("{}: the run ended before that frame, so the object was not tracked", outline.asTyped));
  return !waiting_.empty();
}

}  // namespace fragsight::batch
