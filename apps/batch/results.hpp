#pragma once

#include "apps/batch/formats/format.hpp"
#include "apps/batch/journal.hpp"
#include "apps/batch/line_file.hpp"

namespace fragsight::batch {

/// A run's lines, on their way into its output and its journal.
class Results {
 public:
  /// Throws if the output is refused or cannot be resumed. Touches nothing.
  Results(const Settings& settings, const Inputs& inputs, const Pipeline& pipeline);

  /// What an earlier run has done, with `--resume`.
  [[nodiscard]] const Journal::Progress& earlier() const { return earlier_; }
  [[nodiscard]] bool resumable() const { return journal_.has_value(); }

  /// Leaves in the output just what `earlier` counts.
  void open();
  void add(std::size_t source, const Json& line);
  void flush();
  /// The output is then valid in its format, whether the run is complete or not.
  void close(bool complete);
  /// After a failure: closes it as far as that is possible, and throws nothing.
  void salvage();

  /// Whether any line, of this run or the earlier one, is an error.
  [[nodiscard]] bool failed() const { return failed_; }

 private:
  const Settings& settings_;
  std::optional<Journal> journal_;
  Journal::Progress earlier_;
  std::unique_ptr<Format> format_;  ///< None for JSON Lines.
  std::optional<LineFile> linesFile_;
  std::optional<LineFile> formattedFile_;
  std::string lines_;
  std::string formatted_;
  bool failed_ = false;
  bool broken_ = false;  ///< A write has failed, so any later one would leave a gap.
};

}  // namespace fragsight::batch
