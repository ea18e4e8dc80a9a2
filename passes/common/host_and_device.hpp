#pragma once

/// Marks the arithmetic that CUDA kernels share with the host.
#ifdef __CUDACC__
#define FRAGSIGHT_HOST_AND_DEVICE __host__ __device__
#else
#define FRAGSIGHT_HOST_AND_DEVICE
#endif
