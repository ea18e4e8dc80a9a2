#pragma once

#include <cuda_runtime_api.h>

#include <bit>

#include "engine/handle.hpp"

namespace fragsight::engine {

/// For calls in destructors, which cannot throw: a failure goes to standard error.
void reportCuda(cudaError_t status, const char* action) noexcept;

/// A handle that gives the CUDA object to `Destroy`.
template <auto Destroy, typename Object>
Handle owned(Device& device, Object object, std::size_t bytes = 0) {
  const auto release = [](Handle::Name name) { reportCuda(Destroy(std::bit_cast<Object>(name)), "freeing an object"); };
  return {device, std::bit_cast<Handle::Name>(object), release, bytes};
}

}  // namespace fragsight::engine
