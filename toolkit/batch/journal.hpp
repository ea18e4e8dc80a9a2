#pragma once

#include <fstream>
#include <functional>
#include <optional>
#include <unordered_map>

#include "toolkit/batch/line_file.hpp"

namespace fragsight::batch {

/// The lines of one input in a journal, between which those of other inputs may lie.
struct Segment {
  std::uintmax_t offset = 0;  ///< Its lines start here, and it is known by this.
  int lines = 0;
  int errors = 0;
  int lastFrame = -1;
  bool complete = false;
  std::string fingerprint{};  ///< It is the input's, from before it was read.
};

/// The JSON Lines of every input that a run has done, in any order. The results are made from these where they cannot
/// be written at once, and in a resumed run. If an input is done twice, the later segment counts. docs/outputs.md has
/// the format.
class Journal {
 public:
  using Segments = std::unordered_map<std::string, Segment>;  ///< The keys are the inputs' names.

  explicit Journal(std::filesystem::path path) : path_(std::move(path)) {}

  /// Reads as far as the file is sound, which after a kill or a power cut may not be to its end.
  Segments scan();
  /// The same for version 1, which was the lines alone, in the inputs' order. The last segment is not complete.
  Segments scanVersion1();
  void forEachLine(const Segment& segment, const std::function<void(const std::string&)>& visit);

  /// Starts to add to what was scanned, or else to an empty file.
  void open() { file_.emplace(path_, bytes_); }
  Segment begin(const std::string& name, const std::string& fingerprint);
  void add(Segment& segment, std::string_view line);
  void end(const Segment& segment);
  [[nodiscard]] std::size_t waitingBytes() const { return waiting_.size(); }
  void flush();

 private:
  void append(std::string_view line);
  void turnTo(const Segment& segment);

  std::filesystem::path path_;
  std::uintmax_t bytes_ = 0;
  std::uintmax_t current_ = 0;  ///< This is the offset of the segment that lines now go to.
  std::ifstream reader_;
  std::optional<LineFile> file_;
  std::string waiting_;
};

}  // namespace fragsight::batch
