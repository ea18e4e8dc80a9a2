#include "engine/cuda/probe.hpp"

namespace fragsight::engine {
namespace {

__global__ void probeKernel() {}

}  // namespace

cudaError_t runProbeKernel() {
  // A stream of its own, so that it waits for none of a host program's work.
  cudaStream_t stream = nullptr;
  cudaError_t status = cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  if (status != cudaSuccess) return status;
  status = cudaLaunchKernel(probeKernel, 1, 1, nullptr, 0, stream);
  if (status == cudaSuccess) status = cudaStreamSynchronize(stream);
  cudaStreamDestroy(stream);
  return status;
}

}  // namespace fragsight::engine
