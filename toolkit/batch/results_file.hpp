#pragma once

#include <fstream>
#include <optional>

#include "toolkit/batch/line_file.hpp"
#include "toolkit/outputs/output_files.hpp"

namespace fragsight::batch {

/// The file that `-o` names, written from its start. As long as it holds those very bytes already, it is left alone, so
/// what a killed run wrote needs no proof of being ours. Where it differs, a user's file is first copied to NAME.bak.
class ResultsFile {
 public:
  /// An empty path is standard output. `wasWhole` if a run finished the file, so that lines it lacks were deleted.
  ResultsFile(const std::filesystem::path& path, outputs::OutputFiles& files, bool wasWhole);

  void write(std::string_view lines);
  /// `ours` unless it may hold a user's changes, in which case no later run replaces it without a copy.
  void close(bool ours);

  /// Whether the file held all that was written, and nothing else.
  [[nodiscard]] bool unchanged() const { return !file_; }

 private:
  /// Starts to write after the bytes that were there already.
  void takeOver(bool losesBytes);

  std::filesystem::path path_;
  outputs::OutputFiles& files_;
  bool regular_;
  bool wasWhole_;
  std::ifstream earlier_;
  std::optional<LineFile> file_;
  outputs::Digest digest_;
};

}  // namespace fragsight::batch
