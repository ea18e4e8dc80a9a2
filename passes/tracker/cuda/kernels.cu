// Compiled without fused multiply-adds, so that it rounds as host_booster.cpp does.

#include "engine/arithmetic.hpp"
#include "passes/tracker/cuda/kernels.hpp"

namespace fragsight::cuda {
namespace {

constexpr int kWarp = 32;
constexpr unsigned kWholeWarp = 0xFFFFFFFF;

/// Whole warps, and enough for a thread to each sample too.
int threadsFor(BoostingShape shape) { return max(roundUp(shape.features, kWarp), kMostSamples); }

/// A block for each sample, a thread for each feature.
__global__ void __launch_bounds__(kMostFeatures)
    describeKernel(int count, IntegralView image, const HaarFeature* features, const Sample* samples,
                   Responses responses) {
  __shared__ int magnitudes;
  const int feature = threadIdx.x;
  if (feature == 0) magnitudes = 0;
  const int raw = feature < count ? responseOf(image, place(image, features[feature], samples[blockIdx.x])) : 0;
  int sum = abs(raw);
  for (int lanes = kWarp / 2; lanes > 0; lanes /= 2) sum += __shfl_xor_sync(kWholeWarp, sum, lanes);
  __syncthreads();
  if (feature % kWarp == 0) atomicAdd(&magnitudes, sum);
  __syncthreads();
  if (feature < count)
    responses.values[feature * responses.samples + blockIdx.x] = raw * contrastGain(magnitudes, count);
}

/// A thread for each lesson and feature.
__global__ void weakKernel(int features, BankView bank, Lessons lessons, Responses responses) {
  const int feature = blockIdx.x * blockDim.x + threadIdx.x;
  if (feature >= features) return;
  const Lesson lesson = lessons.list[blockIdx.y];
  WeakClassifier& stored = bank.weak[lesson.classifier * features + feature];
  WeakClassifier weak = stored;
  lessons.mistakes[blockIdx.y * features + feature] =
      updateWeak(weak, lesson, responses.values + feature * responses.samples);
  stored = weak;
}

__device__ unsigned long long warpMinimum(unsigned long long key) {
  for (int lanes = kWarp / 2; lanes > 0; lanes /= 2) key = min(key, __shfl_xor_sync(kWholeWarp, key, lanes));
  return key;
}

/// A block for each lesson, a thread for each feature. The selectors go in turn, as each reweights the samples.
__global__ void __launch_bounds__(kMostFeatures) selectKernel(BoostingShape shape, BankView bank, Lessons lessons) {
  constexpr unsigned long long kNoCandidate = ~0ULL;
  __shared__ SampleSet mistakes[kMostFeatures];
  __shared__ float importances[2][kMostSamples];
  __shared__ unsigned long long warpBest[kWarp];

  const int thread = threadIdx.x;
  const bool hasFeature = thread < shape.features;
  const Lesson lesson = lessons.list[blockIdx.x];
  if (hasFeature) mistakes[thread] = lessons.mistakes[blockIdx.x * shape.features + thread];
  if (thread < kMostSamples) importances[0][thread] = firstImportance(lesson, thread);
  float* errors = bank.errors + lesson.classifier * shape.selectors * shape.features;
  float stored = hasFeature ? errors[thread] : 0;
  int chosenBy = -1;
  float chosenError = 0;
  __syncthreads();

  for (int selector = 0; selector < shape.selectors; ++selector, errors += shape.features) {
    const float* current = importances[selector % 2];
    unsigned long long key = kNoCandidate;
    if (hasFeature) {
      const float next = selector + 1 < shape.selectors ? errors[shape.features + thread] : 0;  // Fetched ahead.
      const float error = errors[thread] = updatedError(stored, lesson.gain, mistakes[thread], current);
      stored = next;
      // Positive floats order as their bits do, and of equals the first feature wins.
      if (chosenBy < 0) key = static_cast<unsigned long long>(__float_as_uint(error)) << 32 | thread;
    }
    key = warpMinimum(key);
    if (thread % kWarp == 0) warpBest[thread / kWarp] = key;
    __syncthreads();
    key = warpMinimum(thread % kWarp < blockDim.x / kWarp ? warpBest[thread % kWarp] : kNoCandidate);
    const int best = static_cast<int>(key & 0xFFFFFFFF);
    const float error = __uint_as_float(key >> 32);
    if (thread == best) {
      chosenBy = selector;
      chosenError = error;
    }
    if (thread < kMostSamples)
      importances[1 - selector % 2][thread] = nextImportance(lesson, thread, mistakes[best], error, current);
    __syncthreads();
  }
  if (chosenBy >= 0) {
    bank.selections[lesson.classifier * shape.selectors + chosenBy] =
        selectionOf(thread, bank.weak[lesson.classifier * shape.features + thread], chosenError);
  }
}

/// A thread for each classifier and keypoint.
__global__ void voteKernel(int selectors, BankView bank, Responses responses, std::uint8_t* scores) {
  const int keypoint = blockIdx.x * blockDim.x + threadIdx.x;
  if (keypoint >= responses.samples) return;
  float votes = 0;
  float alphas = 0;
#pragma unroll 4
  for (int selector = 0; selector < selectors; ++selector) {
    const Selection selection = bank.selections[blockIdx.y * selectors + selector];
    votes += selection.alpha * verdict(selection, responses.values[selection.feature * responses.samples + keypoint]);
    alphas += selection.alpha;
  }
  scores[blockIdx.y * responses.samples + keypoint] = scoreOf(votes, alphas);
}

}  // namespace

cudaError_t describe(BoostingShape shape, IntegralView image, const HaarFeature* features, const Sample* samples,
                     Responses responses, cudaStream_t stream) {
  describeKernel<<<responses.samples, threadsFor(shape), 0, stream>>>(shape.features, image, features, samples,
                                                                      responses);
  return cudaGetLastError();
}

cudaError_t updateWeakClassifiers(BoostingShape shape, BankView bank, Lessons lessons, Responses responses,
                                  cudaStream_t stream) {
  constexpr int kThreads = 64;
  const dim3 blocks(divideUp(shape.features, kThreads), lessons.count);
  weakKernel<<<blocks, kThreads, 0, stream>>>(shape.features, bank, lessons, responses);
  return cudaGetLastError();
}

cudaError_t selectStrongClassifiers(BoostingShape shape, BankView bank, Lessons lessons, cudaStream_t stream) {
  selectKernel<<<lessons.count, threadsFor(shape), 0, stream>>>(shape, bank, lessons);
  return cudaGetLastError();
}

cudaError_t vote(BoostingShape shape, BankView bank, Responses responses, std::uint8_t* scores, cudaStream_t stream) {
  constexpr int kThreads = 256;
  const dim3 blocks(divideUp(responses.samples, kThreads), shape.classifiers);
  voteKernel<<<blocks, kThreads, 0, stream>>>(shape.selectors, bank, responses, scores);
  return cudaGetLastError();
}

}  // namespace fragsight::cuda
