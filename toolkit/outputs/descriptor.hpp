#pragma once

#include <filesystem>
#include <string_view>

#include <fragsight/error.hpp>

namespace fragsight::outputs {

/// No later write is likely to do better, so this ends a run where another failed write would not.
class DiskFull : public Error {
 public:
  explicit DiskFull(const std::string& message) : Error(ErrorKind::File, message) {}
};

/// The program that read the output has had enough of it.
class PipeClosed : public Error {
 public:
  PipeClosed() : Error(ErrorKind::File, "the pipe was closed") {}
};

/// Throws the reason that `errno` gives.
[[noreturn]] void failToWrite(const std::filesystem::path& path);

/// An open file. Closing it gives up its lock.
class Descriptor {
 public:
  Descriptor() = default;
  /// `flags` are those of `open`. If that fails, the descriptor is false and `errno` says why.
  Descriptor(const std::filesystem::path& path, int flags);
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept { *this = std::move(other); }
  Descriptor& operator=(Descriptor&& other) noexcept;
  ~Descriptor();

  explicit operator bool() const { return number_ >= 0; }
  [[nodiscard]] int number() const { return number_; }

  /// Returns how many of the bytes were written. If not all, `errno` says why.
  [[nodiscard]] std::size_t write(std::string_view bytes) const;
  /// Returns false, with `errno` set, if the file system reports a failed write only now.
  [[nodiscard]] bool close();

  /// These keep other runs out, where the file system has locks. The first returns false if one holds the lock.
  [[nodiscard]] bool tryLock() const;
  void lock() const;

 private:
  int number_ = -1;
};

}  // namespace fragsight::outputs
