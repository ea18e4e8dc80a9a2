#pragma once

#include <cuda_runtime_api.h>

namespace fragsight::engine {

/// Runs an empty kernel on the current CUDA device. It is built as all others are, so it fails where they would.
cudaError_t runProbeKernel();

}  // namespace fragsight::engine
