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

/// Lends objects to a stream while it lives: the stream's work sees all that GL was told before, and GL's afterwards
/// sees all of the stream's. Meanwhile GL must not touch them. Going there and back takes a third of a millisecond
/// however little is lent, so lend everything at once.
class CudaLoan {
 public:
  CudaLoan(const CudaStream& stream, std::span<const CudaRegistration* const> objects);
  ~CudaLoan();
  CudaLoan(const CudaLoan&) = delete;
  CudaLoan& operator=(const CudaLoan&) = delete;

  /// The device memory of the buffer at that place in `objects`.
  [[nodiscard]] std::span<std::byte> buffer(std::size_t index) const;
  [[nodiscard]] cudaArray_t texture(std::size_t index) const;

 private:
  cudaStream_t stream_;
  std::vector<cudaGraphicsResource_t> resources_;
};

}  // namespace fragsight::engine
