#pragma once

#include <cuda_runtime_api.h>

namespace fragsight::engine {

/// Runs an empty kernel on that stream, and waits. It is built as all others are, so it fails where they would.
cudaError_t runProbeKernel(cudaStream_t stream);

}  // namespace fragsight::engine
