#pragma once

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <string>
#include <vector>

#include "engine/fail.hpp"

// Running other programs, and the files that they are given.
namespace fragsight::bench {

class ScratchFolder {
 public:
  ScratchFolder() {
    if (mkdtemp(path_.data()) == nullptr) fail(ErrorKind::File, "cannot make {}; set TMPDIR", path_);
  }
  ~ScratchFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;

  std::string operator/(const char* name) const { return path_ + "/" + name; }

 private:
  std::string path_ = std::filesystem::temp_directory_path() / "fragsight-XXXXXX";
};

inline std::string besideThisProgram(const std::string& file) {
  return std::filesystem::read_symlink("/proc/self/exe").replace_filename(file);
}

/// Whether it ran and succeeded.
inline bool runProgram(std::vector<std::string> arguments) {
  std::vector<char*> words(arguments.size() + 1);
  std::ranges::transform(arguments, words.begin(), [](std::string& word) { return word.data(); });
  pid_t child = 0;
  int status = 0;
  return posix_spawnp(&child, words[0], nullptr, nullptr, words.data(), environ) == 0 &&
         waitpid(child, &status, 0) == child && status == 0;
}

}  // namespace fragsight::bench
