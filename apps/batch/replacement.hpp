#pragma once

#include <filesystem>

namespace fragsight::batch {

/// A name beside the file that is free: NAME.bak, NAME.bak2 and so on.
std::filesystem::path backupNameFor(const std::filesystem::path& file);

/// Lives while a file is written whose old content may be a killed run's or the user's. The old is kept as a backup,
/// unless it turns out to be the new or a beginning of it, which is all that a killed run leaves.
class Replacement {
 public:
  explicit Replacement(std::filesystem::path file);
  ~Replacement();
  Replacement(const Replacement&) = delete;
  Replacement& operator=(const Replacement&) = delete;

 private:
  std::filesystem::path file_;
  std::filesystem::path backup_;
};

}  // namespace fragsight::batch
