#pragma once

#include <fragsight/context.hpp>

namespace fragsight::engine {

/// Whether CUDA can work on the device's GPU. Requires a scope.
CudaInfo findCuda(Device& device);

/// The CUDA device that a pipeline is to use, if any. Throws if CUDA is demanded and cannot be had.
std::optional<int> resolveCuda(Device& device, Cuda wanted);

/// CUDA sets a kilobyte of stack aside for every thread that the GPU can hold, 277 MB on an H100, and our kernels need
/// next to none. The limit is the whole process's, so programs lower it and the library does not.
void shrinkCudaStacks(const Context& context, Cuda wanted);

}  // namespace fragsight::engine
