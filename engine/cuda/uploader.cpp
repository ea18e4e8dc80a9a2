#include "engine/cuda/uploader.hpp"

#include <algorithm>
#include <bit>

namespace fragsight::engine {

CudaUploader::CudaUploader(Device& device, const CudaStream& stream) : device_(&device), stream_(&stream) {
  constexpr int kDepth = 4;
  for (int i = 0; i < kDepth; ++i) ring_.push_back({{}, {device, false}});
}

const std::byte* CudaUploader::upload(std::initializer_list<std::span<const std::byte>> parts) {
  std::size_t bytes = 0;
  for (const auto part : parts) bytes += part.size();
  return upload(bytes, [parts](std::byte* end) {
    for (const auto part : parts) end = std::ranges::copy(part, end).out;
  });
}

const std::byte* CudaUploader::upload(std::size_t bytes, const std::function<void(std::byte*)>& fill) {
  StagingBuffer& staging = ring_[next_];
  next_ = (next_ + 1) % ring_.size();
  staging.copied.wait();
  const std::size_t room = std::bit_ceil(std::max<std::size_t>(bytes, 1 << 16));
  staging.pinned.reserve(*device_, CudaMemory::Kind::Host, room);
  target_.reserve(*device_, CudaMemory::Kind::Device, room);  // Freeing waits for the kernels that read it.

  fill(static_cast<std::byte*>(staging.pinned.data()));
  checkCuda(cudaMemcpyAsync(target_.data(), staging.pinned.data(), bytes, cudaMemcpyHostToDevice, stream_->get()),
            "uploading");
  staging.copied.record(*stream_);
  return static_cast<const std::byte*>(target_.data());
}

}  // namespace fragsight::engine
