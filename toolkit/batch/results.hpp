#pragma once

#include <chrono>

#include "toolkit/batch/earlier_run.hpp"
#include "toolkit/batch/formats/format.hpp"
#include "toolkit/batch/results_file.hpp"
#include "toolkit/batch/summary_file.hpp"

namespace fragsight::batch {

/// A run's lines, on their way into its journal and its output. Those that are kept from an earlier run take their
/// places among them.
class Results {
 public:
  /// Throws if the output is refused, is another run's, or cannot be resumed. Touches nothing.
  Results(const Settings& settings, const Inputs& inputs, const Task& task, outputs::OutputFiles& files,
          const FilesExist& filesExist);

  [[nodiscard]] const EarlierRun& earlier() const { return earlier_; }
  [[nodiscard]] bool resumable() const { return journal_.has_value(); }

  /// This comes before anything else is written, since it keeps other runs out.
  void open();
  /// On any thread. Gives the lines their JSON, if the output or the store will take it.
  [[nodiscard]] std::vector<Line> withText(std::vector<Line> lines) const;
  /// The lines of one frame, from `withText`, whose files are written. `fingerprint` is the input's. Lines that come
  /// before their input's turn wait on the disk, unless the run has streams.
  void add(std::size_t source, const std::string& fingerprint, std::span<const Line> lines);
  /// One of the input's files could not be written, so a resumed run is to do the input again. This precedes `add`.
  void markUnfinished(std::size_t source);
  /// No more lines of the input will come.
  void end(std::size_t source);
  void flush();
  /// The output is then valid in its format, whether the run is complete or not.
  void close(bool complete);
  /// After a failure: closes it as far as that is possible, and throws nothing.
  void salvage();

  /// Whether any line, of this run or the earlier one, is an error.
  [[nodiscard]] bool failed() const { return failed_; }
  /// Whether a closed run found nothing to do.
  [[nodiscard]] bool wasComplete() const { return !added_ && (!file_ || file_->unchanged()); }

 private:
  /// An input of which this run has had lines, not all of which have been put out.
  struct Begun {
    Segment segment;
    bool ended = false;
    bool unfinished = false;
  };

  /// Takes the lock if the file is there, or with `create` in any case.
  void lock(bool create);
  Begun& begun(std::size_t source, const std::string& fingerprint);
  /// The journal, or without one a temporary file like it.
  Journal& store();
  /// Puts out the lines of each input whose turn has come, or with `all` of every input.
  void catchUp(bool all = false);
  void putOut(std::size_t source, const Line& line);
  void flushIfDue();

  const Settings& settings_;
  const Inputs& inputs_;
  const Schema& schema_;
  outputs::OutputFiles& files_;
  std::optional<Stamp> stamp_;
  std::optional<Journal> journal_;
  outputs::Descriptor lock_;
  EarlierRun earlier_;
  std::unique_ptr<Format> format_;  ///< There is none for JSON Lines and for YOLO.
  std::optional<SummaryFile> summary_;
  std::optional<ResultsFile> file_;
  std::string text_;
  std::chrono::steady_clock::time_point flushed_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> temporary_{nullptr, std::fclose};
  std::optional<Journal> spool_;
  std::map<std::size_t, Begun> begun_;
  std::size_t next_;       ///< It is this input's turn.
  bool nextIsUp_ = false;  ///< Whether all its lines so far have been put out.
  bool needsText_ = false;
  bool live_ = false;
  bool added_ = false;
  bool failed_ = false;
  bool broken_ = false;  ///< A write has failed, so any later one would leave a gap.
};

}  // namespace fragsight::batch
