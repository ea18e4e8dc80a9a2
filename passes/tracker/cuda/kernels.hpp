#pragma once

#include <cuda_runtime_api.h>

#include "passes/tracker/boosting.hpp"
#include "passes/tracker/haar.hpp"

// Unless it says otherwise, every pointer is one that the device can reach.
namespace fragsight::cuda {

/// A row for each feature, with a value for each sample.
struct Responses {
  float* values;
  int samples;
};

/// In host memory. It travels with the launches, which is quicker than a copy.
struct BatchView {
  const Sample* samples;
  int sampleCount;
  const TrainingExample* examples;
  int exampleCount;
};

/// The paper's first stage: places every feature about every sample, and evaluates it.
cudaError_t describe(BoostingShape shape, IntegralView image, const HaarFeature* features, const Sample* samples,
                     Responses responses, cudaStream_t stream);

/// All three stages. `scratch` has room for `kMaxSamples` responses to each feature.
cudaError_t learn(BoostingShape shape, IntegralView image, const HaarFeature* features, BankView bank, BatchView batch,
                  float* scratch, cudaStream_t stream);

/// A row of `scores` for each classifier.
cudaError_t vote(BoostingShape shape, BankView bank, Responses responses, std::uint8_t* scores, cudaStream_t stream);

}  // namespace fragsight::cuda
