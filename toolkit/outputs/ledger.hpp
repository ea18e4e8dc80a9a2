#pragma once

#include <map>
#include <mutex>
#include <unordered_map>
#include <vector>

#include "toolkit/outputs/digest.hpp"

namespace fragsight::outputs {

/// Each folder that fragsight writes into has a file of this name, which lists what it wrote there.
constexpr const char* kLedgerName = ".fragsight-written";

/// Reads and adds to those lists, on any thread, while other runs may do the same. An entry that gets lost only makes a
/// file count as the user's. docs/outputs.md has the format.
class Ledger {
 public:
  /// Notes what a file is to hold, or one named `part` of it. Call it before writing, so that no kill leaves a file of
  /// ours unlisted.
  void announce(const std::filesystem::path& file, const Digest& digest, const std::string& part = {});
  /// Notes that it holds that now. A user who then brings back earlier bytes has made a change.
  void settle(const std::filesystem::path& file, const Digest& digest, const std::string& part = {});
  /// Forgets a file that is gone, with its parts.
  void forget(const std::filesystem::path& file);

  /// Whether fragsight may have left those bytes there.
  [[nodiscard]] bool has(const std::filesystem::path& file, const Digest& digest, const std::string& part = {});
  /// Whether it has written anything there.
  [[nodiscard]] bool mentions(const std::filesystem::path& file, const std::string& part = {});
  /// A guess at `has` that spares reading the file.
  [[nodiscard]] bool hasSize(const std::filesystem::path& file, std::uintmax_t size);
  /// The names of the file's parts, oldest first.
  [[nodiscard]] std::vector<std::string> partsOf(const std::filesystem::path& file);

 private:
  struct Entry {
    std::string part;
    std::uintmax_t size;
    std::size_t checksum;
  };
  struct Folder {
    std::uintmax_t bytesRead = 0;
    std::unordered_map<std::size_t, std::vector<Entry>> files;  ///< Hashes keep a folder of a million files small.
  };

  /// Reads what has been added to the folder's list since the last call.
  Folder& folderOf(const std::filesystem::path& file);
  /// Those of that part, or without one all of the file's.
  std::vector<Entry> entriesOf(const std::filesystem::path& file, const std::string* part);
  void append(const std::filesystem::path& file, const std::string& line);

  std::mutex mutex_;
  std::map<std::filesystem::path, Folder> folders_;
};

}  // namespace fragsight::outputs
