#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string_view>

namespace fragsight::media {

/// A file's contents. A large file is mapped, so that only what a decoder looks at is read.
class FileBytes {
 public:
  /// Throws the system's reason.
  explicit FileBytes(const std::filesystem::path& path);

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  [[nodiscard]] const std::uint8_t* data() const { return data_.get(); }
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] std::string_view text() const { return {reinterpret_cast<const char*>(data()), size_}; }

 private:
  std::filesystem::path path_;
  std::shared_ptr<const std::uint8_t> data_;
  std::size_t size_ = 0;
};

}  // namespace fragsight::media
