#pragma once

#include <span>
#include <vector>

#include "engine/buffer.hpp"
#include "engine/cuda/resources.hpp"
#include "engine/texture.hpp"

namespace fragsight::engine {

/// A GL buffer or texture that CUDA has been told of. That is slow, so keep it for as long as the object lives, and
/// destroy it first.
class CudaRegistration {
 public:
  CudaRegistration() = default;
  /// Of the `Device` kind.
  CudaRegistration(Device& device, const Buffer& buffer);
  /// A plain 2D texture of 1, 2 or 4 channels. Register it again if `reshape` changes its id.
  CudaRegistration(Device& device, const Texture& texture);

  [[nodiscard]] cudaGraphicsResource_t get() const;

 private:
  Handle handle_;
};

/// Maps GL objects for a stream while it lives. The stream's work sees all GL commands issued before the mapping, and
/// GL commands after it see all of the stream's work. Meanwhile GL must not touch the objects. A GL-CUDA switch and the
/// switch back take a third of a millisecond however little is mapped, so map everything at once.
class CudaMapping {
 public:
  CudaMapping(const CudaStream& stream, std::span<const CudaRegistration* const> objects);
  ~CudaMapping();
  CudaMapping(const CudaMapping&) = delete;
  CudaMapping& operator=(const CudaMapping&) = delete;

  /// The device memory of the buffer at that place in `objects`.
  [[nodiscard]] std::span<std::byte> buffer(std::size_t index) const;
  [[nodiscard]] cudaArray_t texture(std::size_t index) const;

 private:
  cudaStream_t stream_;
  std::vector<cudaGraphicsResource_t> resources_;
};

}  // namespace fragsight::engine
