#pragma once

#include <atomic>
#include <future>

#include "toolkit/batch/channel.hpp"
#include "toolkit/batch/decoding_plan.hpp"
#include "toolkit/batch/journal.hpp"
#include "toolkit/batch/newest_frame.hpp"

namespace fragsight::batch {

/// How far the frames of one input, or of one sequence of inputs, have come.
struct FrameCount {
  int frames = 0;  ///< These were passed, whether taken or not.
  int lines = 0;
};

/// What all the lanes of a run share.
struct LaneContext {
  const Settings& settings;
  const Inputs& inputs;
  const Task& task;
  const DecodingPlan& plan;
  Channel<std::future<InputFrame>>& frames;
  std::stop_token stop;
  std::atomic<int> hopeful = 0;  ///< These streams have given frames, or have not failed yet.

  /// Gives the frame its picture, in the form that the pipeline takes.
  void fill(InputFrame& frame, const media::VideoPicture& picture, double time) const;
  /// A frame that has nothing but its source.
  [[nodiscard]] InputFrame frameOf(std::size_t source) const;
  /// Waits for room.
  void send(InputFrame frame) const;
};

/// Reads one video, stream or camera to its end, on the calling thread.
class VideoLane {
 public:
  /// `kept` is what an earlier run has done of it.
  VideoLane(LaneContext& context, std::size_t source, FrameCount& count, Segment kept = {});

  /// `onLive` is called once the input has turned out to have no end.
  void run(const std::function<void()>& onLive = [] {});

 private:
  using Clock = std::chrono::steady_clock;

  [[nodiscard]] bool wantsMore() const;
  /// True if the video broke, and false if it ended or is no longer wanted.
  bool play(media::Video& video);
  void noteConnected(const media::Video& video);
  /// Sends the frame with its picture, or the error.
  void deliver(InputFrame frame, media::Video& video, std::string error);
  void finish();
  void seek(media::Video& video);
  [[nodiscard]] InputFrame frameAt(const media::Video& video) const;
  void sendError(std::string message, std::optional<double> time);
  void sendNewest(InputFrame frame);
  /// Waits before another attempt. False if there is to be none.
  bool backOff();

  LaneContext& context_;
  const Settings& settings_;
  media::Source source_;
  InputFrame blank_;
  FrameCount& count_;
  Segment kept_;
  std::vector<BoundInput> boundInputs_;
  int firstIndex_ = 0;  ///< These two are added to those of the video that is open.
  double firstTime_ = 0;
  bool reachedStart_ = false;
  bool wholeVideo_ = false;

  // Live inputs only.
  bool live_ = false;
  std::shared_ptr<NewestFrame> newest_ = std::make_shared<NewestFrame>();
  std::optional<Clock::time_point> started_;  ///< This is when the first frame came.
  Clock::time_point lastOffer_;
  double lastTime_ = 0;
  int dropped_ = 0;
  int attempts_ = 0;  ///< These were made since the last frame.
};

}  // namespace fragsight::batch
