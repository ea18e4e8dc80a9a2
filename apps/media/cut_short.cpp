#include "apps/media/cut_short.hpp"

#include <algorithm>
#include <bit>
#include <fstream>

namespace fragsight::media {
namespace {

class Bytes {
 public:
  explicit Bytes(const std::filesystem::path& path)
      : file_(path, std::ios::binary | std::ios::ate), size_(std::max<std::streamoff>(file_.tellg(), 0)) {}

  [[nodiscard]] std::uint64_t size() const { return size_; }

  /// With zeros past the end.
  std::string at(std::uint64_t offset, std::size_t count) {
    std::string bytes(count, '\0');
    file_.clear();
    file_.seekg(static_cast<std::streamoff>(offset)).read(bytes.data(), static_cast<std::streamsize>(count));
    return bytes;
  }

  std::uint64_t bigEndian(std::uint64_t offset, int count) {
    std::uint64_t value = 0;
    for (const unsigned char byte : at(offset, count)) value = value << 8 | byte;
    return value;
  }

 private:
  std::ifstream file_;
  std::uint64_t size_;
};

bool jpegIsCut(Bytes& file) {
  constexpr std::string_view kEnd = "\xFF\xD9";
  constexpr std::uint64_t kStartOfScan = 0xFFDA;
  constexpr std::size_t kStep = 1 << 16;
  if (file.at(file.size() - 2, 2) == kEnd) return false;
  // Phones append to the picture, and a thumbnail among the headers has an end of its own.
  std::uint64_t at = 2;
  while (file.bigEndian(at, 1) == 0xFF && file.bigEndian(at, 2) != kStartOfScan)
    at += file.bigEndian(at + 1, 1) == 0xFF ? 1 : 2 + file.bigEndian(at + 2, 2);
  for (; at < file.size(); at += kStep) {
    if (file.at(at, kStep + 1).find(kEnd) != std::string::npos) return false;
  }
  return true;
}

bool bmpIsCut(Bytes& file) {
  constexpr int kPadding = 3;  // Which some writers count and leave out.
  return __builtin_bswap32(file.bigEndian(2, 4)) > file.size() + kPadding;
}

bool aviIsCut(Bytes& file) {
  constexpr std::uint32_t kStreamed = 0xFFFFFFFF;
  std::uint64_t at = 0;
  while (file.at(at, 4) == "RIFF") {
    const std::uint32_t length = __builtin_bswap32(file.bigEndian(at + 4, 4));
    if (length == kStreamed) return false;
    at += 8 + std::uint64_t{length};
  }
  return at > file.size();
}

bool mp4IsCut(Bytes& file) {
  for (std::uint64_t at = 0; at < file.size();) {
    const std::uint64_t stated = file.bigEndian(at, 4);
    const std::uint64_t length = stated == 1 ? file.bigEndian(at + 8, 8) : stated;
    if (length < 8) return false;
    // Anything else may be what a camera has appended.
    if (length > file.size() - at) return file.at(at + 4, 4) == "mdat" || file.at(at + 4, 4) == "moof";
    at += length;
  }
  return false;
}

bool matroskaIsCut(Bytes& file) {
  std::uint64_t at = 0;
  for (int element = 0; element < 2; ++element) {  // The header, then the segment.
    const int width = std::countl_zero(static_cast<std::uint8_t>(file.bigEndian(at + 4, 1) | 1)) + 1;
    const std::uint64_t unknown = (std::uint64_t{1} << 7 * width) - 1;
    const std::uint64_t length = file.bigEndian(at + 4, width) & unknown;
    if (length == unknown) return false;
    at += 4 + width + length;
  }
  return at > file.size();
}

}  // namespace

bool isCutShort(const std::filesystem::path& path) {
  Bytes file(path);
  const std::string start = file.at(0, 12);
  if (start.starts_with("\xFF\xD8\xFF")) return jpegIsCut(file);
  if (start.starts_with("RIFF") && start.ends_with("AVI ")) return aviIsCut(file);
  if (start.starts_with("BM")) return bmpIsCut(file);
  if (start.substr(4, 4) == "ftyp") return mp4IsCut(file);
  return start.starts_with("\x1A\x45\xDF\xA3") && matroskaIsCut(file);
}

}  // namespace fragsight::media
