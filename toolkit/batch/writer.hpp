#pragma once

#include "toolkit/batch/pictures.hpp"
#include "toolkit/batch/progress.hpp"
#include "toolkit/batch/results.hpp"
#include "toolkit/batch/thread_pool.hpp"
#include "toolkit/batch/yolo_labels.hpp"

namespace fragsight::batch {

/// Draws on other threads, and writes in order on one more. A frame's lines follow its pictures, so that a line in
/// the journal means that the frame is wholly done.
class Writer {
 public:
  /// `labels` is null unless the format is YOLO.
  Writer(const Settings& settings, const Inputs& inputs, const Task& task, Results& results, Pictures& pictures,
         YoloLabels* labels);
  Writer(const Writer&) = delete;
  Writer& operator=(const Writer&) = delete;
  ~Writer();

  /// A frame with an error has no result. Throws what has stopped the writing, if anything has.
  void add(InputFrame frame, std::optional<Result> result);
  /// Waits until all is written and closed. `complete` unless the run was cut short.
  void finish(bool complete);

 private:
  struct Output;
  [[nodiscard]] std::vector<Line> errorLines(std::size_t source, const std::string& error,
                                             std::optional<double> time = {}) const;
  [[nodiscard]] Output outputOf(InputFrame frame, const std::optional<Result>& result) const;
  void writeAll();
  void write(Output output);
  void report(std::size_t source, const std::string& fingerprint, std::span<const Line> lines);
  /// A video that cannot be finished gains an error line.
  void closeVideo(std::size_t source, bool whole);
  void showProgress(const InputFrame& frame);

  const Settings& settings_;
  const Inputs& inputs_;
  const Schema& schema_;
  const std::string& soleClass_;
  Results& results_;
  Pictures& pictures_;
  YoloLabels* labels_;
  double sources_;  ///< These are the shard's, and the next those that are done.
  double done_;
  std::map<std::size_t, double> shares_;  ///< These are of the inputs under way.
  bool toTerminal_;
  Progress progress_;
  Channel<std::future<Output>> outputs_;
  ThreadPool<Output> workers_;
  std::future<void> writing_;
};

}  // namespace fragsight::batch
