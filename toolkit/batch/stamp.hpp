#pragma once

#include <nlohmann/json.hpp>

#include "toolkit/batch/inputs.hpp"
#include "toolkit/batch/line.hpp"
#include "toolkit/batch/task.hpp"

namespace fragsight::batch {

/// The hidden file that says with which settings a run was started, and whether it ended. docs/outputs.md has its
/// format.
class Stamp {
 public:
  /// Reads what an earlier run left, and touches nothing.
  Stamp(const Settings& settings, const Inputs& inputs, const Task& task);

  /// The path of one of the run's hidden files.
  [[nodiscard]] std::filesystem::path beside(const char* extension) const;

  /// The earlier run's format version, or 0 if it left no stamp.
  [[nodiscard]] int version() const;
  /// Throws if the earlier stamp is damaged or too new, or, with `compare`, has other settings.
  void requireUsable(bool compare) const;
  /// Whether the earlier run ended, and its results are as it left them.
  [[nodiscard]] bool intact() const;
  [[nodiscard]] bool ended() const { return earlier_.contains("finished"); }
  [[nodiscard]] bool sameInputs() const;
  [[nodiscard]] bool has(const char* flag) const { return earlier_.contains(flag) && earlier_[flag] == true; }

  /// `adopted` if some of the results were read from a file that a user may have changed.
  void begin(bool adopted);
  void end(bool failed);

 private:
  [[nodiscard]] Json settingsFor(int version) const;
  [[nodiscard]] std::string inputsDigest() const;
  void load();

  const Settings& settings_;
  const Inputs& inputs_;
  const Task& task_;
  std::filesystem::path stem_;
  Json earlier_;
  Json current_;
};

}  // namespace fragsight::batch
