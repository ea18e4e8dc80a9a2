#include "engine/cuda/interop.hpp"

#include "engine/gl.hpp"
// After GLEW, which must come before any other GL header.
#include <cuda_gl_interop.h>

#include "engine/cuda/release.hpp"
#include "engine/fail.hpp"

namespace fragsight::engine {

CudaRegistration::CudaRegistration(Device& device, const Buffer& buffer) {
  cudaGraphicsResource_t resource = nullptr;
  checkCuda(cudaGraphicsGLRegisterBuffer(&resource, buffer.id(), cudaGraphicsRegisterFlagsNone), "sharing a GL buffer");
  handle_ = owned<cudaGraphicsUnregisterResource>(device, resource);
}

CudaRegistration::CudaRegistration(Device& device, const Texture& texture) {
  const TextureView& view = texture.view();
  if (view.id == 0 || view.layers > 0 || view.format == Format::RGB8 || isSrgb(view.format)) {
    fail(ErrorKind::Argument, "only a plain 2D texture of 1, 2 or 4 channels that is not sRGB can be shared with CUDA");
  }
  cudaGraphicsResource_t resource = nullptr;
  checkCuda(cudaGraphicsGLRegisterImage(&resource, view.id, GL_TEXTURE_2D, cudaGraphicsRegisterFlagsSurfaceLoadStore),
            "sharing a GL texture");
  handle_ = owned<cudaGraphicsUnregisterResource>(device, resource);
}

cudaGraphicsResource_t CudaRegistration::get() const { return std::bit_cast<cudaGraphicsResource_t>(handle_.name()); }

CudaMapping::CudaMapping(const CudaStream& stream, std::span<const CudaRegistration* const> objects)
    : stream_(stream.get()) {
  for (const CudaRegistration* object : objects) resources_.push_back(object->get());
  checkCuda(cudaGraphicsMapResources(static_cast<int>(resources_.size()), resources_.data(), stream_),
            "taking over from GL");
}

CudaMapping::~CudaMapping() {
  reportCuda(cudaGraphicsUnmapResources(static_cast<int>(resources_.size()), resources_.data(), stream_),
             "handing back to GL");
}

std::span<std::byte> CudaMapping::buffer(std::size_t index) const {
  void* memory = nullptr;
  std::size_t bytes = 0;
  checkCuda(cudaGraphicsResourceGetMappedPointer(&memory, &bytes, resources_.at(index)), "finding a mapped buffer");
  return {static_cast<std::byte*>(memory), bytes};
}

cudaArray_t CudaMapping::texture(std::size_t index) const {
  cudaArray_t array = nullptr;
  checkCuda(cudaGraphicsSubResourceGetMappedArray(&array, resources_.at(index), 0, 0), "finding a mapped texture");
  return array;
}

}  // namespace fragsight::engine
