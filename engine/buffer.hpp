#pragma once

#include <cstddef>
#include <span>

#include "engine/handle.hpp"

namespace fragsight::engine {

/// Part of a buffer, for a shader's uniform or storage block.
struct BufferRange {
  unsigned id = 0;
  std::size_t offset = 0;
  std::size_t bytes = 0;
};

class Buffer {
 public:
  /// The mapped kinds live in host memory that the GPU can reach, and stay mapped.
  /// The host never writes a `Private` one after it is made, so a driver has no reason to move it out of the GPU.
  enum class Kind { Device, Private, MappedForWriting, MappedForReading };

  Buffer() = default;
  Buffer(Device& device, Kind kind, std::size_t bytes, const void* contents = nullptr);

  /// For the `Device` kind.
  void write(std::span<const std::byte> contents);
  void zero();

  [[nodiscard]] unsigned id() const { return handle_.id(); }
  [[nodiscard]] std::size_t size() const { return handle_ ? bytes_ : 0; }
  [[nodiscard]] std::byte* mapped() const { return mapped_; }
  [[nodiscard]] BufferRange whole() const { return {id(), 0, bytes_}; }

 private:
  Handle handle_;
  std::size_t bytes_ = 0;
  std::byte* mapped_ = nullptr;
};

/// Marks a point in the GPU's work.
class Fence {
 public:
  /// Already passed.
  Fence() = default;
  /// Passed once all that was issued before it is done.
  explicit Fence(Device& device);
  /// Once it has passed, the host also sees what shaders stored in mapped buffers.
  static Fence afterStores(Device& device);
  void wait();
  /// Whether `wait` would return at once.
  [[nodiscard]] bool passed() const;

 private:
  Handle handle_;
};

}  // namespace fragsight::engine
