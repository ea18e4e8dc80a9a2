#include "toolkit/media/file_bytes.hpp"

#include <sys/mman.h>
#include <sys/stat.h>

#include <cerrno>
#include <cstdio>

#include "engine/fail.hpp"

namespace fragsight::media {
namespace {

/// Smaller files are copied, since a mapped one ends the process if another program shortens it meanwhile.
constexpr std::size_t kMappedFrom = 32 << 20;

[[noreturn]] void failToRead() { fail(ErrorKind::File, "{}", std::generic_category().message(errno)); }

}  // namespace

FileBytes::FileBytes(const std::filesystem::path& path) : path_(path) {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "rbe"), std::fclose);
  struct stat status {};
  if (!file || fstat(fileno(file.get()), &status) != 0) failToRead();
  size_ = status.st_size;
  if (size_ >= kMappedFrom) {
    void* mapped = mmap(nullptr, size_, PROT_READ, MAP_PRIVATE, fileno(file.get()), 0);
    if (mapped == MAP_FAILED) failToRead();
    data_.reset(static_cast<std::uint8_t*>(mapped), [size = size_](void* start) { munmap(start, size); });
    return;
  }
  auto* copy = static_cast<std::uint8_t*>(operator new(size_));
  data_.reset(copy, [](void* start) { operator delete(start); });
  size_ = std::fread(copy, 1, size_, file.get());
  if (std::ferror(file.get()) != 0) failToRead();
}

}  // namespace fragsight::media
