#pragma once

#include <filesystem>
#include <string>

#include <fragsight/error.hpp>

namespace fragsight::batch {

/// The program that read the results has had enough of them.
class PipeClosed : public Error {
 public:
  PipeClosed() : Error(ErrorKind::File, "the pipe was closed") {}
};

/// A file that only ever holds whole lines, even once the disk is full.
class LineFile {
 public:
  /// Standard output if `path` is empty. A file is cut to its first `kept` bytes, and locked against other runs.
  LineFile(const std::filesystem::path& path, std::uintmax_t kept);
  LineFile(const LineFile&) = delete;
  LineFile& operator=(const LineFile&) = delete;
  ~LineFile();

  void write(std::string_view lines);

 private:
  [[noreturn]] void giveUp(std::string_view written);

  std::string name_;
  int descriptor_;
};

}  // namespace fragsight::batch
