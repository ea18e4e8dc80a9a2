#pragma once

#include <atomic>
#include <functional>

#include "toolkit/outputs/descriptor.hpp"
#include "toolkit/outputs/ledger.hpp"

// This folder keeps one rule for every command: a run replaces only a file that fragsight wrote, and that has not
// changed since. A `Ledger` knows which files those are, and `OutputFiles` writes by the rule. See docs/outputs.md.
namespace fragsight::outputs {

/// What becomes of a user's file that is in an output's place.
enum class IfForeign {
  Leave,   ///< It stays, and the output is not written.
  BackUp,  ///< It becomes NAME.bak.
};

/// Writes whole files, on any thread. A file appears only once it is complete.
class OutputFiles {
 public:
  /// `say` is told of the user's files that are kept.
  explicit OutputFiles(std::function<void(const std::string&)> say) : say_(std::move(say)) {}

  void write(const std::filesystem::path& file, std::string_view bytes, IfForeign policy);
  /// For a file that the user has named, which may be a link or a pipe.
  void writeNamed(const std::filesystem::path& file, std::string_view bytes);

  /// A hidden name with the file's extension, under which a library can write it. It is the same in every run, so a
  /// resumed run takes up what a killed one left.
  static std::filesystem::path temporaryFor(const std::filesystem::path& file);
  /// Moves that temporary file into place, or deletes it.
  void install(const std::filesystem::path& file, IfForeign policy);

  /// Whether something is there that fragsight did not write, or that has changed since.
  [[nodiscard]] bool isForeign(const std::filesystem::path& file);
  /// Says that the file stays as it is.
  void leave(const std::filesystem::path& file);
  /// For a file that is changed in place.
  void copyAside(const std::filesystem::path& file);
  /// Gives the totals, if too many files were kept to name each.
  void summarise() const;

  [[nodiscard]] Ledger& ledger() { return ledger_; }

 private:
  /// `fill` is called only if the file is to be written, and must leave the temporary one whole.
  void put(const std::filesystem::path& file, const Digest& digest, IfForeign policy,
           const std::function<void()>& fill);
  void noteBackup(const std::filesystem::path& file, const std::filesystem::path& backup);

  std::function<void(const std::string&)> say_;
  Ledger ledger_;
  std::atomic<int> left_ = 0;
  std::atomic<int> backedUp_ = 0;
};

}  // namespace fragsight::outputs
