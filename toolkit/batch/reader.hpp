#pragma once

#include "toolkit/batch/earlier_run.hpp"
#include "toolkit/batch/memory_budget.hpp"
#include "toolkit/batch/thread_pool.hpp"
#include "toolkit/batch/video_lane.hpp"

namespace fragsight::batch {

/// Gives the frames of a run that are still to be done, decoding ahead on other threads within a bound on memory. Each
/// input's frames are in order, and those of videos that are read side by side take turns.
class Reader {
 public:
  Reader(const Settings& settings, const Inputs& inputs, const Task& task, const DecodingPlan& plan,
         const EarlierRun& earlier);
  Reader(const Reader&) = delete;
  Reader& operator=(const Reader&) = delete;
  ~Reader();

  /// Whether `next` has its answer by the deadline.
  bool readyBy(std::chrono::steady_clock::time_point deadline);
  /// Nothing at the end.
  std::optional<InputFrame> next();

 private:
  void readAll(const EarlierRun& earlier);
  void readFiles(const EarlierRun& earlier);
  void readStreams();
  void readImage(std::size_t source, FrameCount& count);
  /// On any thread. `number` says which of the further inputs' pictures go with it.
  void decodeImage(InputFrame& frame, int number, const media::Admit& admit);
  /// A sequence is one video, so its streams wait their turn among the files.
  [[nodiscard]] bool readsAlongside(std::size_t source) const;

  const Settings& settings_;
  const Inputs& inputs_;
  MemoryBudget budget_;
  Channel<std::future<InputFrame>> frames_;
  std::stop_source stop_;
  LaneContext context_;
  std::optional<std::future<InputFrame>> upcoming_;
  std::size_t imagesGiven_ = 0;
  std::size_t imagesSent_ = 0;           ///< It is the feeding thread's own.
  std::vector<BoundInput> boundInputs_;  ///< These are for pictures. A video's lane has its own.
  std::mutex boundVideos_;
  ThreadPool<InputFrame> decoders_;
  std::future<void> feeder_;
};

}  // namespace fragsight::batch
