#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <span>
#include <string_view>

#include "engine/handle.hpp"

namespace fragsight::engine {

/// Throws unless the call succeeded. `action` completes "while ...".
void checkCuda(cudaError_t status, std::string_view action);

/// Makes a CUDA device current, and afterwards the host program's, if it had one. All else here is used inside one.
class CudaScope {
 public:
  explicit CudaScope(int index);
  ~CudaScope();
  CudaScope(const CudaScope&) = delete;
  CudaScope& operator=(const CudaScope&) = delete;

 private:
  int previous_;
};

class CudaStream {
 public:
  explicit CudaStream(Device& device);
  [[nodiscard]] cudaStream_t get() const;

 private:
  Handle handle_;
};

/// Marks a point in a stream's work. One that was never recorded has passed.
class CudaEvent {
 public:
  CudaEvent(Device& device, bool timed);

  void record(const CudaStream& stream);
  void wait() const;
  /// Makes the stream's later work wait, and not the host.
  void holdBack(const CudaStream& stream) const;
  [[nodiscard]] bool passed() const;
  /// Requires two timed events that have passed.
  [[nodiscard]] double millisecondsSince(const CudaEvent& earlier) const;

 private:
  Handle handle_;
};

class CudaMemory {
 public:
  /// Kernels reach host memory by the same pointer as the host does.
  enum class Kind { Device, Host };

  CudaMemory() = default;
  CudaMemory(Device& device, Kind kind, std::size_t bytes);
  /// A copy on the device, which is whole when this returns.
  CudaMemory(Device& device, const CudaStream& stream, std::span<const std::byte> contents);

  /// True if the memory had to be replaced by more.
  bool reserve(Device& device, Kind kind, std::size_t bytes);

  [[nodiscard]] void* data() const;
  [[nodiscard]] std::size_t size() const { return handle_ ? bytes_ : 0; }

 private:
  Handle handle_;
  std::size_t bytes_ = 0;
};

}  // namespace fragsight::engine
