#include "engine/cuda_status.hpp"

#include "engine/fail.hpp"

namespace fragsight::engine {

#if !FRAGSIGHT_CUDA
CudaInfo findCuda(Device& /*device*/) {
  return {.problem = "this build has no CUDA; put nvcc 12 or later on the PATH, and build again in a new folder"};
}

void shrinkCudaStacks(const Context& /*context*/, Cuda /*wanted*/) {}
#endif

std::optional<int> resolveCuda(Device& device, Cuda wanted) {
  if (wanted == Cuda::Off) return std::nullopt;
  const CudaInfo cuda = findCuda(device);
  if (cuda.problem.empty()) return cuda.index;
  if (wanted == Cuda::On) fail(ErrorKind::Device, "CUDA was asked for, but {}", cuda.problem);
  return std::nullopt;
}

}  // namespace fragsight::engine
