#pragma once

#include <chrono>
#include <filesystem>
#include <map>
#include <utility>
#include <vector>

namespace fragsight::viewer {

/// Goes by name, since many editors save by putting a new file in the old one's place.
class FileWatch {
 public:
  void add(const std::vector<std::filesystem::path>& files) {
    for (const std::filesystem::path& file : files) stamps_.emplace(file, stampOf(file));
  }

  /// True once, when files have changed and then been still for a moment.
  bool saved() {
    const auto now = std::chrono::steady_clock::now();
    if (now - looked_ < std::chrono::milliseconds(80)) return false;
    looked_ = now;
    bool changing = false;
    for (auto& [file, stamp] : stamps_) {
      const Stamp latest = stampOf(file);
      if (stamp != latest) changing = true;
      stamp = latest;
    }
    const bool settled = changed_ && !changing;
    changed_ = changing;
    return settled;
  }

 private:
  using Stamp = std::pair<std::filesystem::file_time_type, std::uintmax_t>;

  static Stamp stampOf(const std::filesystem::path& file) {
    std::error_code missing;
    return {std::filesystem::last_write_time(file, missing), std::filesystem::file_size(file, missing)};
  }

  std::map<std::filesystem::path, Stamp> stamps_;
  std::chrono::steady_clock::time_point looked_;
  bool changed_ = false;
};

}  // namespace fragsight::viewer
