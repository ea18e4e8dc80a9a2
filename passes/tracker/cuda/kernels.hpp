#pragma once

#include <cuda_runtime_api.h>

#include "passes/tracker/boosting.hpp"
#include "passes/tracker/haar.hpp"

// Every pointer is one that the device can reach.
namespace fragsight::cuda {

/// A row for each feature, with a value for each sample.
struct Responses {
  float* values;
  int samples;
};

struct Lessons {
  const Lesson* list;
  int count;
  SampleSet* mistakes;  ///< By lesson, then feature. The second stage leaves them for the third.
};

/// The paper's first stage: places every feature about every sample, and evaluates it.
cudaError_t describe(BoostingShape shape, IntegralView image, const HaarFeature* features, const Sample* samples,
                     Responses responses, cudaStream_t stream);

/// The second.
cudaError_t updateWeakClassifiers(BoostingShape shape, BankView bank, Lessons lessons, Responses responses,
                                  cudaStream_t stream);

/// The third.
cudaError_t selectStrongClassifiers(BoostingShape shape, BankView bank, Lessons lessons, cudaStream_t stream);

/// A row of `scores` for each classifier.
cudaError_t vote(BoostingShape shape, BankView bank, Responses responses, std::uint8_t* scores, cudaStream_t stream);

}  // namespace fragsight::cuda
