#pragma once

#include <cuda_runtime_api.h>

#include "passes/scenes/descriptor.hpp"

namespace fragsight::cuda {

/// All in device memory, image after image. `cells` is scratch, of `kCells * kOrientations` for each.
/// `descriptors` is aligned to 16 bytes.
cudaError_t describePatches(const std::uint8_t* squares, int images, DescriptorKind kind, int* cells,
                            std::uint8_t* descriptors, cudaStream_t stream);
/// The same values, by scale, then image, then patch.
cudaError_t describePatches(const std::uint8_t* squares, int images, DescriptorKind kind, int* cells,
                            float* descriptors, cudaStream_t stream);

}  // namespace fragsight::cuda
