#pragma once

#include "toolkit/batch/journal.hpp"
#include "toolkit/batch/stamp.hpp"

namespace fragsight::batch {

/// Whether the files that go with one of an input's lines are there. It is empty if the run writes no such files.
using FilesExist = std::function<bool(std::size_t source, const Line& line)>;

/// What `--resume` keeps of an earlier run: the lines of each input that has not changed, and whose files are there.
class EarlierRun {
 public:
  /// It keeps nothing.
  EarlierRun() = default;
  /// Throws if that run had other settings, or an input that this one lacks. Touches nothing.
  EarlierRun(const Settings& settings, const Inputs& inputs, const Task& task, const Stamp& stamp, Journal& journal,
             const FilesExist& filesExist);

  /// It has no lines if the input is to be done from its start.
  [[nodiscard]] const Segment& kept(std::size_t source) const;
  /// Whether the results are whole, though they cannot be made again from a journal.
  [[nodiscard]] bool finished() const { return finished_; }
  /// Whether the run is of version 1, which had no list of the files that it wrote.
  [[nodiscard]] bool isVersion1() const { return version1_.has_value(); }
  /// Whether lines come from a results file that a user may have changed.
  [[nodiscard]] bool adopted() const { return adopted_; }

  /// Copies the lines of version 1 into the journal, which must be open.
  void migrate(const Inputs& inputs, Journal& journal);

 private:
  Journal::Segments readVersion1(const Settings& settings, const Inputs& inputs, const Stamp& stamp);
  /// `stands` says whether an input and its files are still as its segment has them.
  void chooseKept(Journal::Segments& segments, const Settings& settings, const Inputs& inputs, const Task& task,
                  const Stamp& stamp, const std::function<bool(std::size_t, const Segment&)>& stands);

  std::optional<Journal> version1_;
  std::vector<Segment> kept_;
  bool finished_ = false;
  bool adopted_ = false;
};

}  // namespace fragsight::batch
