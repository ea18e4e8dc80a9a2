#pragma once

#include "apps/batch/pictures.hpp"
#include "apps/batch/progress.hpp"
#include "apps/batch/results.hpp"

namespace fragsight::batch {

/// Draws on other threads, and writes in order on one more. A frame's lines follow its pictures, so that a line in
/// the journal means that the frame is wholly done.
class Writer {
 public:
  Writer(const Settings& settings, const Inputs& inputs, Results& results, Pictures& pictures);
  Writer(const Writer&) = delete;
  Writer& operator=(const Writer&) = delete;
  ~Writer();

  /// `findings` is unused if the frame has an error. Throws what has stopped the writing, if anything has.
  void add(Frame frame, Findings findings);
  /// Waits until all is written and closed. `complete` unless the run was cut short.
  void finish(bool complete);

 private:
  struct Output;
  [[nodiscard]] Output outputOf(Frame frame, const Findings& findings) const;
  void writeAll();
  void write(const Output& output);

  const Inputs& inputs_;
  Results& results_;
  Pictures& pictures_;
  bool toTerminal_;
  Progress progress_;
  Channel<std::future<Output>> outputs_;
  ThreadPool<Output> painters_;
  std::future<void> writing_;
};

}  // namespace fragsight::batch
