#pragma once

#include <cuda_runtime_api.h>

#include "passes/scenes/descriptor.hpp"

namespace fragsight::cuda {

/// All in device memory, image after image. `cells` is scratch, of `kCells * kOrientations` for each.
cudaError_t describePatches(const std::uint16_t* gradients, int images, DescriptorKind kind, int* cells,
                            std::uint8_t* descriptors, cudaStream_t stream);

}  // namespace fragsight::cuda
