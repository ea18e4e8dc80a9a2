#include "toolkit/batch/line_file.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>

namespace fragsight::batch {

LineFile::LineFile(const std::filesystem::path& path, std::uintmax_t kept)
    : name_(path.empty() ? "the results" : path.string()),
      descriptor_(path.empty() ? outputs::Descriptor(dup(STDOUT_FILENO))
                               : outputs::Descriptor(path, O_WRONLY | O_CREAT | O_APPEND)) {
  if (!descriptor_) outputs::failToWrite(name_);
  if (!path.empty() && is_regular_file(path) && ftruncate(descriptor_.number(), static_cast<off_t>(kept)) != 0)
    outputs::failToWrite(name_);
}

void LineFile::write(std::string_view lines) {
  const std::string_view written = lines.substr(0, descriptor_.write(lines));
  if (written.size() == lines.size()) return;
  const int cause = errno;
  if (cause == EPIPE) throw outputs::PipeClosed();
  const auto partial = static_cast<off_t>(written.size() - (written.rfind('\n') + 1));
  const bool whole =
      partial == 0 || ftruncate(descriptor_.number(), lseek(descriptor_.number(), 0, SEEK_CUR) - partial) == 0;
  errno = cause;
  outputs::failToWrite(whole ? name_ : name_ + ", whose last line is not whole");
}

}  // namespace fragsight::batch
