#include "passes/common/whole_file.hpp"

#include <unistd.h>

#include <cerrno>
#include <fstream>

#include "engine/fail.hpp"

namespace fragsight {
namespace {

namespace fs = std::filesystem;

void writeThrough(const fs::path& first, const fs::path& path, std::string_view bytes) {
  std::ofstream stream(first, std::ios::binary);
  const bool opened = stream.is_open();
  stream << bytes;
  stream.close();
  std::error_code error(stream ? 0 : errno, std::generic_category());
  if (stream && first != path) fs::rename(first, path, error);
  if (stream && !error) return;
  std::error_code ignored;
  if (opened && fs::is_regular_file(first, ignored)) fs::remove(first, ignored);
  fail(ErrorKind::File, "cannot write {}: {}", path.string(), error.message());
}

}  // namespace

std::string readWholeFile(const std::filesystem::path& path, int mostMegabytes) {
  std::error_code error;
  const std::uintmax_t size = std::filesystem::file_size(path, error);
  if (error) fail(ErrorKind::File, "cannot read {}: {}", path.string(), error.message());
  if (size > mostMegabytes * 1'000'000ULL)
    fail(ErrorKind::File, "cannot read {}: it is over the limit of {} MB", path.string(), mostMegabytes);
  std::string bytes(size, '\0');
  if (!std::ifstream(path, std::ios::binary).read(bytes.data(), static_cast<std::streamsize>(size)))
    fail(ErrorKind::File, "cannot read {}: {}", path.string(), std::generic_category().message(errno));
  return bytes;
}

void writeFileInPlace(const fs::path& path, std::string_view bytes) { writeThrough(path, path, bytes); }

void writeWholeFile(const fs::path& path, std::string_view bytes) {
  writeThrough(fmt::format("{}.{}.partial", path.string(), getpid()), path, bytes);
}

}  // namespace fragsight
