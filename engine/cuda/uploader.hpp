#pragma once

#include <functional>
#include <initializer_list>
#include <vector>

#include "engine/cuda/resources.hpp"

namespace fragsight::engine {

/// Sends data to a stream's kernels without waiting for the GPU, through a ring of pinned memory.
class CudaUploader {
 public:
  /// The stream must outlive it.
  CudaUploader(Device& device, const CudaStream& stream);

  /// Puts the parts one after another in device memory, for the kernels that are launched before the next upload.
  const std::byte* upload(std::initializer_list<std::span<const std::byte>> parts);
  /// The same, with `fill` writing the bytes. The host may read them there until the next upload.
  const std::byte* upload(std::size_t bytes, const std::function<void(std::byte*)>& fill);

 private:
  struct StagingBuffer {
    CudaMemory pinned;
    CudaEvent copied;
  };
  Device* device_;
  const CudaStream* stream_;
  std::vector<StagingBuffer> ring_;
  std::size_t next_ = 0;
  CudaMemory target_;
};

}  // namespace fragsight::engine
