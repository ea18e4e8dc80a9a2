#include "toolkit/outputs/output_files.hpp"

#include <fcntl.h>

#include <cstdio>

#include "engine/fail.hpp"
#include "passes/common/whole_file.hpp"

namespace fragsight::outputs {
namespace {

namespace fs = std::filesystem;

constexpr int kMaxNamed = 10;

/// A link counts as itself, even one that leads nowhere.
fs::file_status statusOf(const fs::path& file) {
  std::error_code missing;
  return fs::symlink_status(file, missing);
}

fs::path freeBackupName(const fs::path& file) {
  std::string name = file.string() + ".bak";
  for (int copy = 2; exists(statusOf(name)); ++copy) name = fmt::format("{}.bak{}", file.string(), copy);
  return name;
}

}  // namespace

fs::path OutputFiles::temporaryFor(const fs::path& file) {
  return file.parent_path() /
         fmt::format(".fragsight-{}{}", Digest(file.filename().native()).text(), file.extension().string());
}

bool OutputFiles::isForeign(const fs::path& file) {
  const fs::file_status status = statusOf(file);
  if (!exists(status)) return false;
  return !is_regular_file(status) || !ledger_.hasSize(file, fs::file_size(file)) ||
         !ledger_.has(file, Digest::ofFile(file));
}

void OutputFiles::write(const fs::path& file, std::string_view bytes, IfForeign policy) {
  put(file, Digest(bytes), policy, [&] {
    Descriptor temporary(temporaryFor(file), O_WRONLY | O_CREAT | O_TRUNC);
    if (!temporary || temporary.write(bytes) != bytes.size() || !temporary.close()) failToWrite(file);
  });
}

void OutputFiles::writeNamed(const fs::path& file, std::string_view bytes) {
  if (fs::exists(file) && !fs::is_regular_file(file)) return writeFileInPlace(file, bytes);
  write(is_symlink(statusOf(file)) ? fs::weakly_canonical(file) : file, bytes, IfForeign::BackUp);
}

void OutputFiles::install(const fs::path& file, IfForeign policy) {
  put(file, Digest::ofFile(temporaryFor(file)), policy, [] {});
  fs::remove(temporaryFor(file));
}

void OutputFiles::put(const fs::path& file, const Digest& digest, IfForeign policy, const std::function<void()>& fill) {
  const bool foreign = isForeign(file);
  if (foreign && fs::is_regular_file(statusOf(file)) && fs::file_size(file) == digest.size() &&
      Digest::ofFile(file) == digest)
    return;
  if (foreign && (policy == IfForeign::Leave || is_directory(statusOf(file)))) return leave(file);
  const fs::path temporary = temporaryFor(file);
  try {
    fill();
    ledger_.announce(file, digest);
    if (foreign) {
      const fs::path backup = freeBackupName(file);
      if (std::rename(file.c_str(), backup.c_str()) != 0) failToWrite(backup);
      noteBackup(file, backup);
    }
    if (std::rename(temporary.c_str(), file.c_str()) != 0) failToWrite(file);
    ledger_.settle(file, digest);
  } catch (...) {
    std::error_code ignored;
    fs::remove(temporary, ignored);
    throw;
  }
}

void OutputFiles::copyAside(const fs::path& file) {
  const fs::path backup = freeBackupName(file);
  std::error_code error;
  if (!fs::copy_file(file, backup, error)) {
    std::error_code ignored;
    fs::remove(backup, ignored);
    fail(ErrorKind::File, "cannot keep {} as {}: {}", file.string(), backup.string(), error.message());
  }
  noteBackup(file, backup);
}

void OutputFiles::leave(const fs::path& file) {
  if (++left_ <= kMaxNamed)
    say_(
        fmt::format("{} is not as a run left it, so it is kept in place; delete it to have it written", file.string()));
}

void OutputFiles::noteBackup(const fs::path& file, const fs::path& backup) {
  if (++backedUp_ <= kMaxNamed)
    say_(fmt::format("{} is not as a run left it, so it is kept as {}", file.string(), backup.string()));
}

void OutputFiles::summarise() const {
  if (left_ > kMaxNamed) say_(fmt::format("in all, {} files were kept in place and not written", left_.load()));
  if (backedUp_ > kMaxNamed) say_(fmt::format("in all, {} files were kept as NAME.bak", backedUp_.load()));
}

}  // namespace fragsight::outputs
