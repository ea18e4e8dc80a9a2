#pragma once

#include <filesystem>
#include <string>

#include "toolkit/outputs/descriptor.hpp"

namespace fragsight::batch {

/// A file that only ever holds whole lines, even once the disk is full.
class LineFile {
 public:
  /// Standard output if `path` is empty. A file is cut to its first `kept` bytes.
  LineFile(const std::filesystem::path& path, std::uintmax_t kept);

  void write(std::string_view lines);

 private:
  std::string name_;
  outputs::Descriptor descriptor_;
};

}  // namespace fragsight::batch
