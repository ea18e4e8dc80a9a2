#pragma once

#include <deque>

#include "toolkit/batch/following.hpp"
#include "toolkit/batch/pending_objects.hpp"
#include "toolkit/batch/redaction.hpp"

namespace fragsight::batch {

/// The frames that the pipeline is working on, and among them those that have failed, so that all keep their order.
class InFlightQueue {
 public:
  /// `first` is the first frame's result, if adding objects has given it already.
  InFlightQueue(const Settings& settings, const Inputs& inputs, const Task& task, Writer& writer,
                PendingObjects& objects, std::optional<Result> first);

  [[nodiscard]] bool empty() const { return frames_.empty(); }
  /// Frames that are in CUDA's memory reach GL together.
  void push(std::vector<InputFrame> frames);
  /// Waits for the oldest, and hands it to the writer.
  void pop();
  /// Hands over all that are left.
  void drain();

 private:
  struct Entry {
    InputFrame frame;
    Pipeline* pipeline = nullptr;  ///< It is null unless the frame was submitted.
  };

  void push(InputFrame frame);
  void placeInStream(InputFrame& frame);
  void passOn(InputFrame frame, std::optional<Result> result);
  Pipeline& pipelineFor(std::size_t source);
  void noteIfTooSmall(const InputFrame& frame);

  const Inputs& inputs_;
  const Task& task_;
  Writer& writer_;
  PendingObjects& objects_;
  std::optional<Result> first_;
  std::optional<Following> following_;
  std::optional<Redaction> redaction_;
  /// Streams that are read side by side must not share a history.
  std::map<std::size_t, std::unique_ptr<Pipeline>> ownPipelines_;
  std::deque<Entry> frames_;
  std::size_t heldPixels_ = 0;
  SearchFloor floor_ = task_.pipeline.searchFloor();  ///< It is emptied once it has been noted.
  std::optional<std::size_t> started_;
};

}  // namespace fragsight::batch
