#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>

namespace fragsight::engine {

class Device;

/// Owns one GL or CUDA object. The device must outlive it.
class Handle {
 public:
  /// Wide enough for a sync object's pointer.
  using Name = std::uintptr_t;
  using Deleter = void (*)(Name);

  Handle() = default;
  /// `bytes` is the memory that the object takes, for the device's tally.
  Handle(Device& device, Name name, Deleter deleter, std::size_t bytes = 0);
  Handle(Handle&& other) noexcept { swap(other); }
  Handle& operator=(Handle&& other) noexcept {
    Handle(std::move(other)).swap(*this);
    return *this;
  }
  ~Handle();

  [[nodiscard]] unsigned id() const { return static_cast<unsigned>(name_); }
  [[nodiscard]] Name name() const { return name_; }
  /// Requires an object.
  [[nodiscard]] Device& device() const { return *device_; }
  explicit operator bool() const { return name_ != 0; }

 private:
  void swap(Handle& other) noexcept {
    std::swap(device_, other.device_);
    std::swap(name_, other.name_);
    std::swap(deleter_, other.deleter_);
    std::swap(bytes_, other.bytes_);
  }

  Device* device_ = nullptr;
  Name name_ = 0;
  Deleter deleter_ = nullptr;
  std::size_t bytes_ = 0;
};

}  // namespace fragsight::engine
