#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

namespace fragsight::outputs {

/// The length and FNV-1a checksum of some bytes. Unlike `std::hash`, it is the same in every build.
class Digest {
 public:
  Digest() = default;
  explicit Digest(std::string_view bytes) { add(bytes); }
  /// It is that of no bytes unless the path leads to a regular file.
  static Digest ofFile(const std::filesystem::path& path);

  void add(std::string_view bytes);

  [[nodiscard]] std::uintmax_t size() const { return size_; }
  [[nodiscard]] std::string text() const;
  bool operator==(const Digest&) const = default;

 private:
  std::uintmax_t size_ = 0;
  std::uint64_t value_ = 0xCBF29CE484222325;
};

}  // namespace fragsight::outputs
