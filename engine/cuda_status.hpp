#pragma once

#include <fragsight/context.hpp>

namespace fragsight::engine {

/// Whether CUDA can work on the device's GPU. Requires a scope.
CudaInfo findCuda(const Device& device);

/// The CUDA device that a pipeline is to use, if any. Throws if CUDA is demanded and cannot be had.
std::optional<int> resolveCuda(const Device& device, Cuda wanted);

}  // namespace fragsight::engine
