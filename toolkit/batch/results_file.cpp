#include "toolkit/batch/results_file.hpp"

namespace fragsight::batch {

ResultsFile::ResultsFile(const std::filesystem::path& path, outputs::OutputFiles& files, bool wasWhole)
    : path_(is_symlink(path) && is_regular_file(path) ? canonical(path) : path),
      files_(files),
      regular_(is_regular_file(path)),
      wasWhole_(wasWhole && regular_ && !is_empty(path)) {
  if (regular_) earlier_.open(path_, std::ios::binary);
  if (!earlier_.is_open()) takeOver(regular_);
}

void ResultsFile::takeOver(bool losesBytes) {
  if ((losesBytes || wasWhole_) && files_.isForeign(path_)) files_.copyAside(path_);
  file_.emplace(path_, digest_.size());
}

void ResultsFile::write(std::string_view lines) {
  if (!file_) {
    std::string there(lines.size(), '\0');
    there.resize(earlier_.read(there.data(), std::ssize(there)).gcount());
    if (there != lines) takeOver(!lines.starts_with(there));
  }
  if (file_) file_->write(lines);
  digest_.add(lines);
}

void ResultsFile::close(bool ours) {
  if (!file_ && earlier_.peek() != EOF) takeOver(true);
  if (regular_ && ours) files_.ledger().settle(path_, digest_);
}

}  // namespace fragsight::batch
