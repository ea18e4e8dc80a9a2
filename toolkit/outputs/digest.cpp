#include "toolkit/outputs/digest.hpp"

#include <fmt/format.h>

#include <array>
#include <fstream>

namespace fragsight::outputs {

Digest Digest::ofFile(const std::filesystem::path& path) {
  Digest digest;
  if (std::error_code missing; !is_regular_file(path, missing)) return digest;
  std::ifstream file(path, std::ios::binary);
  std::array<char, 1 << 16> part{};
  while (file.read(part.data(), part.size()).gcount() > 0)
    digest.add({part.data(), static_cast<std::size_t>(file.gcount())});
  return digest;
}

void Digest::add(std::string_view bytes) {
  size_ += bytes.size();
  for (const unsigned char byte : bytes) value_ = (value_ ^ byte) * 0x100000001B3;
}

std::string Digest::text() const { return fmt::format("{:016x}", value_); }

}  // namespace fragsight::outputs
