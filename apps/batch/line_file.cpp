#include "apps/batch/line_file.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>

#include "engine/fail.hpp"

namespace fragsight::batch {
namespace {

int openKeeping(const std::filesystem::path& path, std::uintmax_t kept) {
  const int descriptor = open(path.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
  if (descriptor >= 0 && !std::filesystem::is_regular_file(path)) return descriptor;
  const bool busy = descriptor >= 0 && flock(descriptor, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
  if (descriptor >= 0 && !busy && ftruncate(descriptor, static_cast<off_t>(kept)) == 0) return descriptor;
  const std::string cause = busy ? "another run is writing it" : std::generic_category().message(errno);
  if (descriptor >= 0) close(descriptor);
  fail(ErrorKind::File, "cannot write {}: {}", path.string(), cause);
}

}  // namespace

LineFile::LineFile(const std::filesystem::path& path, std::uintmax_t kept)
    : name_(path.empty() ? "the results" : path.string()),
      descriptor_(path.empty() ? dup(STDOUT_FILENO) : openKeeping(path, kept)) {}

LineFile::~LineFile() { close(descriptor_); }

void LineFile::write(std::string_view lines) {
  for (std::size_t done = 0; done < lines.size();) {
    const ssize_t written = ::write(descriptor_, lines.data() + done, lines.size() - done);
    if (written >= 0) {
      done += written;
    } else if (errno == EAGAIN) {
      pollfd pipe{descriptor_, POLLOUT, 0};
      poll(&pipe, 1, -1);
    } else if (errno != EINTR) {
      giveUp(lines.substr(0, done));
    }
  }
}

void LineFile::giveUp(std::string_view written) {
  if (errno == EPIPE) throw PipeClosed();
  const std::string cause = std::generic_category().message(errno);
  const auto partial = static_cast<off_t>(written.size() - (written.rfind('\n') + 1));
  const bool whole = partial == 0 || ftruncate(descriptor_, lseek(descriptor_, 0, SEEK_CUR) - partial) == 0;
  fail(ErrorKind::File, "cannot write {}: {}{}", name_, cause, whole ? "" : "; the last line is not whole");
}

}  // namespace fragsight::batch
