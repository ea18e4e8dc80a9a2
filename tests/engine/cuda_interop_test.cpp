#include "tests/support/support.hpp"

#if FRAGSIGHT_CUDA
#include "engine/cuda/interop.hpp"
#include "engine/device.hpp"
#include "engine/gl.hpp"

using namespace fragsight;
using namespace fragsight::engine;
using namespace fragsight::test;

TEST_CASE("CUDA sees what GL wrote to a lent texture and buffer, and GL what CUDA wrote") {
  if (skipWithoutCuda()) return;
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
      const CudaLoan loan(stream, both);
      REQUIRE(loan.buffer(1).size() >= inBuffer.total());
      const auto [width, height] = size;
      const auto within = cudaMemcpyDeviceToDevice;
      REQUIRE(cudaMemcpy2DFromArrayAsync(spare.data(), width, loan.texture(0), 0, 0, width, height, within,
                                         stream.get()) == cudaSuccess);
      REQUIRE(cudaMemcpy2DToArrayAsync(loan.texture(0), 0, 0, loan.buffer(1).data(), width, width, height, within,
                                       stream.get()) == cudaSuccess);
      REQUIRE(cudaMemcpyAsync(loan.buffer(1).data(), spare.data(), spare.size(), within, stream.get()) == cudaSuccess);
    }
    checkClose(context().read(texture.view()), inBuffer, 0);
    cv::Mat fromBuffer(size, CV_8U);
    glGetNamedBufferSubData(buffer.id(), 0, size.area(), fromBuffer.data);
    checkClose(fromBuffer, inTexture, 0);
  }
  const Texture layered(device, {Format::R8, size, 2});
  checkError([&] { const CudaRegistration refused(device, layered); }, ErrorKind::Argument, {"plain 2D"});
}

TEST_CASE("CUDA's failures name what was being done") {
  if (skipWithoutCuda()) return;
  checkError([] { checkCuda(cudaErrorMemoryAllocation, "allocating 9 MB"); }, ErrorKind::OutOfMemory, {"9 MB"});
  checkError([] { checkCuda(cudaErrorLaunchFailure, "running"); }, ErrorKind::Device, {"running", "--cuda off"});
}
#else
TEST_CASE("CUDA interop") { CHECK(fragsight::test::skipWithoutCuda()); }
#endif
