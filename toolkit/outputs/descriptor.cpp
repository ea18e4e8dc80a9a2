#include "toolkit/outputs/descriptor.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>
#include <utility>

#include "engine/fail.hpp"

namespace fragsight::outputs {

void failToWrite(const std::filesystem::path& path) {
  const int cause = errno;
  if (cause == EPIPE) throw PipeClosed();
  const std::string message = fmt::format("cannot write {}: {}", path.string(), std::generic_category().message(cause));
  if (cause == ENOSPC || cause == EDQUOT) throw DiskFull(message);
  throw Error(ErrorKind::File, message);
}

Descriptor::Descriptor(const std::filesystem::path& path, int flags)
    : number_(open(path.c_str(), flags | O_CLOEXEC, 0666)) {}

Descriptor& Descriptor::operator=(Descriptor&& other) noexcept {
  std::swap(number_, other.number_);
  return *this;
}

Descriptor::~Descriptor() {
  if (number_ >= 0) ::close(number_);
}

std::size_t Descriptor::write(std::string_view bytes) const {
  std::size_t done = 0;
  while (done < bytes.size()) {
    const ssize_t written = ::write(number_, bytes.data() + done, bytes.size() - done);
    if (written >= 0) {
      done += written;
    } else if (errno == EAGAIN) {
      pollfd pipe{number_, POLLOUT, 0};
      poll(&pipe, 1, -1);
    } else if (errno != EINTR) {
      break;
    }
  }
  return done;
}

bool Descriptor::close() { return ::close(std::exchange(number_, -1)) == 0; }
bool Descriptor::tryLock() const { return flock(number_, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK; }

void Descriptor::lock() const {
  while (flock(number_, LOCK_EX) != 0 && errno == EINTR) continue;
}

}  // namespace fragsight::outputs
