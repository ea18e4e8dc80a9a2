#pragma once

#include <atomic>

#include "apps/batch/inputs.hpp"
#include "apps/batch/memory_budget.hpp"
#include "apps/batch/pipeline.hpp"
#include "apps/batch/thread_pool.hpp"

namespace fragsight::batch {

/// Where a run takes up its work.
struct Position {
  std::size_t source = 0;
  int lines = 0;  ///< Those of that source that are written already.
};

/// A picture, or why there is none.
struct Frame {
  std::size_t source = 0;
  int index = 0;
  double share = 1;  ///< Of its source, that is done with this frame.
  double framesPerSecond = 0;
  cv::Size size{};
  cv::Mat prepared{};  ///< For the pipeline.
  cv::Mat image{};     ///< Only if it is to be drawn on.
  std::string error{};
};

/// Gives the frames of a run in order, decoding ahead on other threads within a bound on memory.
class Reader {
 public:
  Reader(const Settings& settings, const Inputs& inputs, const Pipeline& pipeline, Position start);
  Reader(const Reader&) = delete;
  Reader& operator=(const Reader&) = delete;
  ~Reader();

  /// Whether `next` has its answer by the deadline.
  bool readyBy(std::chrono::steady_clock::time_point deadline);
  /// Nothing at the end.
  std::optional<Frame> next();

 private:
  void readAll(Position start);
  void readImage(std::size_t source);
  void readVideo(std::size_t source);
  /// Counts a line, and tells whether it is still to be written.
  bool countLine();
  [[nodiscard]] bool wantsMore() const;
  [[nodiscard]] Frame holding(Frame frame, const cv::Mat& image) const;
  void send(std::future<Frame> frame, std::size_t weight);

  const Settings& settings_;
  const Inputs& inputs_;
  const Pipeline& pipeline_;
  std::size_t capacity_;
  MemoryBudget budget_;
  Channel<std::future<Frame>> frames_;
  std::optional<std::future<Frame>> upcoming_;
  std::size_t given_ = 0;
  std::atomic<bool> closed_ = false;

  // The feeding thread's own.
  std::size_t sent_ = 0;
  int index_ = 0;
  int lines_ = 0;
  int linesWritten_ = 0;

  ThreadPool<Frame> decoders_;
  std::future<void> feeder_;
};

}  // namespace fragsight::batch
