#pragma once

#include "apps/batch/reader.hpp"

namespace fragsight::batch {

/// What a run leaves beside its results so that it can be resumed: a stamp of its settings, and its JSON Lines, unless
/// those are the results themselves. docs/batches.md has the format.
class Journal {
 public:
  struct Progress {
    Position next;
    std::uintmax_t bytes = 0;  ///< Of the lines that stand.
    bool failed = false;
    bool finished = false;  ///< The results are whole.
    bool sameInputs = false;
    bool foreign = false;  ///< The output is not as a run left it.
  };
  using Visitor = std::function<void(std::size_t source, const Json& line)>;

  /// Whether the results go where they can be read again.
  static bool suits(const Settings& settings);

  Journal(const Settings& settings, const Inputs& inputs, const Pipeline& pipeline);

  [[nodiscard]] const std::filesystem::path& lines() const { return lines_; }

  /// How far an earlier run came. Throws if it had other settings or inputs. Touches nothing.
  [[nodiscard]] Progress read() const;
  /// Visits the lines in the first `bytes`.
  void replay(std::uintmax_t bytes, const Visitor& visit) const;

  /// Once the lines of any other run are gone.
  void begin() const;
  /// Once the results are whole.
  void end(bool failed) const;

 private:
  [[nodiscard]] Json readStamp() const;
  [[nodiscard]] Json stamp() const;
  [[nodiscard]] Progress scan(std::uintmax_t bytes, const Visitor& visit) const;

  const Settings& settings_;
  const Inputs& inputs_;
  const Pipeline& pipeline_;
  std::filesystem::path stamp_;
  std::filesystem::path lines_;
};

}  // namespace fragsight::batch
