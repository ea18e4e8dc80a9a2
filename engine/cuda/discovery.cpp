#include "engine/gl.hpp"
// After GLEW, which must come before any other GL header.
#include <cuda_gl_interop.h>

#include <atomic>
#include <utility>

#include "engine/cuda/probe.hpp"
#include "engine/cuda/resources.hpp"
#include "engine/cuda_status.hpp"
#include "engine/device.hpp"
#include "engine/fail.hpp"

namespace fragsight::engine {
namespace {

/// Of the current GL context. EGL and CUDA number the GPUs differently.
std::optional<int> cudaDeviceOfContext() {
  if (EglBinding::current().context != nullptr) return cudaDeviceOfEglContext();
  unsigned count = 0;
  int index = 0;
  if (cudaGLGetDevices(&count, &index, 1, cudaGLDeviceListAll) == cudaSuccess && count > 0) return index;
  cudaGetLastError();  // Else a later check would find it.
  return std::nullopt;
}

std::string whyNoDevice(cudaError_t status) {
  int driver = 0;
  checkCuda(cudaDriverGetVersion(&driver), "asking for the driver's version");
  if (driver == 0) return "there is no NVIDIA driver; it takes an NVIDIA GPU, Turing or later";
  if (status == cudaErrorInsufficientDriver) {
    return fmt::format("the driver runs CUDA {} and this build needs {}; update the driver", driver / 1000,
                       CUDART_VERSION / 1000);
  }
  return fmt::format("CUDA finds no GPU ({}); check nvidia-smi and CUDA_VISIBLE_DEVICES", cudaGetErrorString(status));
}

/// The GPU may have no code in this build, or only PTX that its driver is too old to compile. Empty if kernels run.
std::string whyNoKernel(Device& device, int index, const cudaDeviceProp& gpu) {
  static std::atomic<int> proven = -1;
  if (proven == index) return {};
  try {
    const CudaScope scope(index);
    const CudaStream stream(device);  // The default stream would wait for a host program's work.
    const cudaError_t status = runProbeKernel(stream.get());
    if (status == cudaSuccess) {
      proven = index;
      return {};
    }
    cudaGetLastError();
    return fmt::format("{} cannot run this build's kernels ({}); update the driver, or build with CUDAARCHS={}{}",
                       gpu.name, cudaGetErrorString(status), gpu.major, gpu.minor);
  } catch (const Error& error) {
    return error.what();  // Another process may have the GPU to itself, or all of its memory.
  }
}

}  // namespace

CudaInfo findCuda(Device& device) {
  int count = 0;
  if (const cudaError_t status = cudaGetDeviceCount(&count); status != cudaSuccess) {
    cudaGetLastError();
    return {.built = true, .problem = whyNoDevice(status)};
  }
  const std::optional<int> index = cudaDeviceOfContext();
  if (!index || *index < 0 || *index >= count) {
    return {.built = true,
            .problem = fmt::format("OpenGL is on {}, and CUDA on another device; choose CUDA's GPU with --device, "
                                   "install its EGL driver, or add this one to CUDA_VISIBLE_DEVICES",
                                   device.info().name)};
  }
  cudaDeviceProp properties{};
  checkCuda(cudaGetDeviceProperties(&properties, *index), "describing the GPU");
  CudaInfo info{.built = true, .index = *index, .name = properties.name};
  if (std::pair(properties.major, properties.minor) < std::pair(7, 5)) {
    info.problem = fmt::format("{} is older than Turing (compute capability 7.5)", info.name);
  } else {
    info.problem = whyNoKernel(device, *index, properties);
  }
  return info;
}

void shrinkCudaStacks(const Context& context, Cuda wanted) {
  const Device::Scope glScope(deviceOf(context));
  const std::optional<int> index = resolveCuda(deviceOf(context), wanted);
  if (!index) return;
  const CudaScope scope(*index);
  checkCuda(cudaDeviceSetLimit(cudaLimitStackSize, 0), "shrinking the stacks");  // A launch grows them as it needs.
}

}  // namespace fragsight::engine
