// Preloaded into the program, this makes things go wrong at the FAULT_AT-th change to a file under the working folder.
// With FAULT=kill the process dies there, halfway through a write. With FAULT=full that write and all later ones fail,
// and with FAULT=once only that one does.

#undef _FORTIFY_SOURCE
#include <dlfcn.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <string>

namespace {

namespace fs = std::filesystem;

/// A driver's shader cache lies elsewhere.
bool isWatched(const fs::path& file) {
  std::error_code ignored;
  return fs::absolute(file, ignored).native().starts_with(fs::current_path(ignored).native());
}

bool isWatched(int descriptor) {
  std::error_code closed;
  const fs::path file = fs::read_symlink("/proc/self/fd/" + std::to_string(descriptor), closed);
  return descriptor > STDERR_FILENO && file.is_absolute() && isWatched(file);
}

/// Counts a change, and returns whether it fails. `damage` does as much of it as gets done.
template <typename Damage>
bool fails(Damage damage) {
  static std::atomic<int> changes = 0;
  static const int kAt = std::stoi(std::getenv("FAULT_AT"));
  static const std::string kFault = std::getenv("FAULT");
  const int change = ++changes;
  if (change == kAt && kFault == "kill") {
    damage();
    std::raise(SIGKILL);
  }
  if (change < kAt || (change > kAt && kFault != "full")) return false;
  errno = kFault == "full" ? ENOSPC : EIO;
  return true;
}

template <typename Function>
Function* original(const char* name) {
  return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): The C library's names are reserved ones.
extern "C" {

[[gnu::visibility("default")]] ssize_t write(int descriptor, const void* bytes, size_t count) {
  auto* const real = original<decltype(write)>("write");
  if (count > 0 && isWatched(descriptor) && fails([&] { real(descriptor, bytes, count / 2); })) return -1;
  return real(descriptor, bytes, count);
}

[[gnu::visibility("default")]] int rename(const char* from, const char* to) noexcept {
  return isWatched(to) && fails([] {}) ? -1 : original<decltype(rename)>("rename")(from, to);
}

[[gnu::visibility("default")]] int ftruncate(int descriptor, off_t size) noexcept {
  return isWatched(descriptor) && fails([] {}) ? -1 : original<decltype(ftruncate)>("ftruncate")(descriptor, size);
}
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
