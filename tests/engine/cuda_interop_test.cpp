#include "tests/support/support.hpp"

#include "engine/cuda/interop.hpp"
#include "engine/device.hpp"
#include "engine/gl.hpp"

using namespace fragsight;
using namespace fragsight::engine;
using namespace fragsight::test;

TEST_CASE("CUDA sees what GL wrote to a mapped texture and buffer, and GL what CUDA wrote" * kNeedsCuda) {
  Device& device = deviceOf(context());
  const Device::Scope scope(device);
  const CudaScope cudaScope(context().cuda().index);
  const CudaStream stream(device);
  const cv::Size size(37, 21);
  Texture texture(device, {Format::R8, size});
  Buffer buffer(device, Buffer::Kind::Device, size.area());
  const CudaMemory spare(device, CudaMemory::Kind::Device, size.area());
  const CudaRegistration sharedTexture(device, texture);
  const CudaRegistration sharedBuffer(device, buffer);
  const std::array both{&sharedTexture, &sharedBuffer};

  for (int round = 0; round < 3; ++round) {
    const cv::Mat inTexture = picture(size, 1, 2 * round + 1);
    const cv::Mat inBuffer = picture(size, 1, 2 * round + 2);
    texture.assign(Format::R8, inTexture);
    buffer.write(std::as_bytes(std::span(inBuffer.data, inBuffer.total())));
    {
      const CudaMapping mapping(stream, both);
      REQUIRE(mapping.buffer(1).size() >= inBuffer.total());
      const auto [width, height] = size;
      const auto within = cudaMemcpyDeviceToDevice;
      REQUIRE(cudaMemcpy2DFromArrayAsync(spare.data(), width, mapping.texture(0), 0, 0, width, height, within,
                                         stream.get()) == cudaSuccess);
      REQUIRE(cudaMemcpy2DToArrayAsync(mapping.texture(0), 0, 0, mapping.buffer(1).data(), width, width, height, within,
                                       stream.get()) == cudaSuccess);
      REQUIRE(cudaMemcpyAsync(mapping.buffer(1).data(), spare.data(), spare.size(), within, stream.get()) ==
              cudaSuccess);
    }
    checkClose(context().read(texture.view()), inBuffer, 0);
    cv::Mat fromBuffer(size, CV_8U);
    glGetNamedBufferSubData(buffer.id(), 0, size.area(), fromBuffer.data);
    checkClose(fromBuffer, inTexture, 0);
  }
  const Texture layered(device, {Format::R8, size, 2});
  checkError([&] { const CudaRegistration refused(device, layered); }, ErrorKind::Argument, {"plain 2D"});
}

TEST_CASE("CUDA's failures name what was being done" * kNeedsCuda) {
  checkError([] { checkCuda(cudaErrorMemoryAllocation, "allocating 9 MB"); }, ErrorKind::OutOfMemory, {"9 MB"});
  checkError([] { checkCuda(cudaErrorLaunchFailure, "running"); }, ErrorKind::Device, {"running", "--cuda off"});
}
