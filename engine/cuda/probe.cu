#include "engine/cuda/probe.hpp"

namespace fragsight::engine {
namespace {

__global__ void probeKernel() {}

}  // namespace

cudaError_t runProbeKernel(cudaStream_t stream) {
  const cudaError_t status = cudaLaunchKernel(probeKernel, 1, 1, nullptr, 0, stream);
  return status == cudaSuccess ? cudaStreamSynchronize(stream) : status;
}

}  // namespace fragsight::engine
