#include "apps/batch/files.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <nlohmann/json.hpp>
#include <optional>

#include "apps/media/sources.hpp"
#include "engine/fail.hpp"
#include "passes/common/safetensors.hpp"

namespace fragsight::batch {
namespace {

namespace fs = std::filesystem;

std::optional<std::pair<std::uint64_t, std::uint64_t>> identity(const fs::path& path) {
  struct stat status {};
  if (stat(path.c_str(), &status) != 0) return std::nullopt;
  return std::pair(status.st_dev, status.st_ino);
}

bool startsAsModel(const fs::path& path) {
  std::string start(16, '\0');
  std::ifstream(path, std::ios::binary).read(start.data(), std::ssize(start));
  return TensorFile::recognises(start);
}

bool isAscii(unsigned char byte) { return byte < 0x80; }

bool isUtf8(const std::string& text) {
  using Handler = nlohmann::json::error_handler_t;
  const nlohmann::json value = text;
  return value.dump(-1, ' ', false, Handler::ignore) == value.dump(-1, ' ', false, Handler::replace);
}

}  // namespace

void FileSet::add(const fs::path& path) {
  if (const auto file = identity(path)) files_.insert(*file);
}

bool FileSet::contains(const fs::path& path) const {
  const auto file = identity(path);
  return file && files_.contains(*file);
}

void requireWritable(const fs::path& path, const FileSet& inputs) {
  if (inputs.contains(path)) fail(ErrorKind::File, "{} is an input; name another file", path.string());
  if (path.empty() || fs::is_directory(path) || access(fs::absolute(path).parent_path().c_str(), W_OK) != 0)
    fail(ErrorKind::File, "cannot write {}; name a file in a folder that exists and is writable", path.string());
}

void requireModelPath(const fs::path& path, const FileSet& inputs) {
  requireWritable(path, inputs);
  if (media::namesImageOrVideo(path))
    fail(ErrorKind::File, "-o {} names a picture; a model is a .safetensors file", path.string());
  if (fs::is_regular_file(path) && !fs::is_empty(path) && !startsAsModel(path))
    fail(ErrorKind::File, "-o {} would replace a file that is not a model; name another", path.string());
}

void makeFolder(const fs::path& folder) {
  std::error_code error;
  fs::create_directories(folder, error);
  if (error) fail(ErrorKind::File, "cannot make the folder {}: {}", folder.string(), error.message());
}

std::string asText(const std::string& name) {
  if (std::ranges::all_of(name, isAscii) || isUtf8(name)) return name;
  std::string text;
  for (const unsigned char byte : name) text += isAscii(byte) ? std::string(1, byte) : fmt::format("\\x{:02X}", byte);
  return text;
}

}  // namespace fragsight::batch
