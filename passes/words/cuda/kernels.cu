#include <cuda_fp16.h>

#include "engine/arithmetic.hpp"
#include "passes/common/cuda/instructions.cuh"
#include "passes/words/cuda/kernels.hpp"

namespace fragsight::cuda {
namespace {

constexpr int kWarp = 32;
constexpr unsigned kWholeWarp = 0xFFFFFFFF;
constexpr int kThreads = 128;
constexpr float kFar = 3e38F;

/// A half squared distance carries its word in its lowest bits, so that one minimum keeps both. Those bits number a
/// lane's two words in each tile of a segment.
constexpr unsigned kWordBits = 1023;
constexpr int kTilesInSegment = (kWordBits + 1) / 2;

/// Four values from `at` on, centred and scaled, and zero past the end. There is no branch, so that loads overlap.
template <bool Aligned>
__device__ float4 centred(const WordTables& words, const float* vector, int at) {
  const auto fetch = [&](const float* values) {
    if (Aligned) return __ldg(reinterpret_cast<const float4*>(values + min(at, words.length - 4)));
    const auto one = [&](int i) { return __ldg(values + min(at + i, words.length - 1)); };
    return float4{one(0), one(1), one(2), one(3)};
  };
  const float4 own = fetch(vector);
  const float4 mean = fetch(words.mean);
  const auto scale = [&](int i) { return at + i < words.length ? words.scale : 0; };
  return {(own.x - mean.x) * scale(0), (own.y - mean.y) * scale(1), (own.z - mean.z) * scale(2),
          (own.w - mean.w) * scale(3)};
}

__device__ float sumOverLanes(float value, int lanes) {
  for (int apart = lanes / 2; apart > 0; apart /= 2) value += __shfl_xor_sync(kWholeWarp, value, apart);
  return value;
}

struct BestTwo {
  float best = kFar;
  float second = kFar;

  __device__ void offer(float low, float high) {
    second = fminf(fminf(second, high), fmaxf(best, low));
    best = fminf(best, low);
  }
};

/// A warp's rounded vectors, `Blocks` times 16 of them, kept in registers while all the words go by.
template <int Slices, int Blocks>
struct Contest {
  unsigned vectors[Blocks][2 * Slices][4];
  float halfNorms[Blocks][2];
  BestTwo leaders[Blocks][2];

  /// A lane takes eight values in a row from each slice, as it does of a word. Their order within a product is free.
  template <bool Aligned>
  __device__ void load(const WordTables& words, const SearchJob& job, int firstRow, int lane) {
#pragma unroll
    for (int i = 0; i < 2 * Blocks; ++i) {
      const float* vector = job.vectors + static_cast<size_t>(min(firstRow + 8 * i, job.count - 1)) * words.length;
      float squares = 0;
#pragma unroll
      for (int step = 0; step < 2 * Slices; ++step) {
        const float4 exact = centred<Aligned>(words, vector, step / 2 * kValuesInSlice + lane % 4 * 8 + step % 2 * 4);
        const __half2 rounded[2]{__floats2half2_rn(exact.x, exact.y), __floats2half2_rn(exact.z, exact.w)};
#pragma unroll
        for (int pair = 0; pair < 2; ++pair) {
          const float2 values = __half22float2(rounded[pair]);
          squares += values.x * values.x + values.y * values.y;
          vectors[i / 2][step][2 * pair + i % 2] = *reinterpret_cast<const unsigned*>(&rounded[pair]);
        }
      }
      halfNorms[i / 2][i % 2] = sumOverLanes(squares, 4) / 2;
    }
  }

  /// The paper's decomposition: both norms, less the product.
  __device__ void meet(const uint4 (&tile)[Slices], float2 wordNorms, unsigned tag) {
    float sums[Blocks][4];
#pragma unroll
    for (int i = 0; i < 4 * Blocks; ++i)
      sums[i / 4][i % 4] = halfNorms[i / 4][i / 2 % 2] + (i % 2 ? wordNorms.y : wordNorms.x);
#pragma unroll
    for (int step = 0; step < 2 * Slices; ++step) {
      const uint4 slice = tile[step / 2];
#pragma unroll
      for (int block = 0; block < Blocks; ++block)
        multiplyAdd(sums[block], vectors[block][step], step % 2 ? uint2{slice.z, slice.w} : uint2{slice.x, slice.y});
    }
#pragma unroll
    for (int i = 0; i < 2 * Blocks; ++i) {
      const float left = __uint_as_float((__float_as_uint(sums[i / 2][i % 2 * 2]) & ~kWordBits) | tag);
      const float right = __uint_as_float((__float_as_uint(sums[i / 2][i % 2 * 2 + 1]) & ~kWordBits) | (tag + 1));
      leaders[i / 2][i % 2].offer(fminf(left, right), fmaxf(left, right));
    }
  }

  /// Joins a row's four lanes, and then the earlier segments.
  __device__ void endSegment(const SearchJob& job, int wordCount, int firstTile, int firstRow, int lane) {
#pragma unroll
    for (int i = 0; i < 2 * Blocks; ++i) {
      BestTwo all = leaders[i / 2][i % 2];
      leaders[i / 2][i % 2] = {};
      const int tag = __float_as_uint(all.best) & kWordBits;
      int word = (firstTile + tag / 2) * kWordsInTile + lane % 4 * 2 + tag % 2;
      const auto join = [&](float best, float second, int otherWord) {
        if (best < all.best || (best == all.best && otherWord < word)) word = otherWord;
        all.offer(best, second);
      };
      for (int apart = 1; apart < 4; apart *= 2) {
        join(__shfl_xor_sync(kWholeWarp, all.best, apart), __shfl_xor_sync(kWholeWarp, all.second, apart),
             __shfl_xor_sync(kWholeWarp, word, apart));
      }
      const int row = firstRow + 8 * i;
      if (lane % 4 != 0 || row >= job.count) continue;
      if (firstTile > 0) join(job.bestTwo[row].x, job.bestTwo[row].y, job.words[row]);
      job.bestTwo[row] = {all.best, all.second};
      job.words[row] = min(word, wordCount - 1);  // Any, if the vector overflowed 16 bits.
    }
  }
};

/// No distance is ever stored. The words come through the cache, a tile ahead of their use.
template <int Slices, int Blocks>
__global__ void __launch_bounds__(kThreads, 2) roundedKernel(WordTables words, SearchJob job) {
  const int lane = threadIdx.x % kWarp;
  const int firstRow = (blockIdx.x * kThreads + threadIdx.x) / kWarp * 16 * Blocks + lane / 4;
  if (firstRow - lane / 4 >= job.count) return;
  Contest<Slices, Blocks> contest;
  if (words.length % 4 == 0 && reinterpret_cast<size_t>(job.vectors) % sizeof(float4) == 0) {
    contest.template load<true>(words, job, firstRow, lane);
  } else {
    contest.template load<false>(words, job, firstRow, lane);
  }

  uint4 tiles[2][Slices];
  float2 norms[2];
  const auto fetch = [&](int tile, int slot) {
#pragma unroll
    for (int slice = 0; slice < Slices; ++slice)
      tiles[slot][slice] = __ldg(words.tiles + (static_cast<size_t>(tile) * Slices + slice) * kWarp + lane);
    norms[slot] = __ldg(reinterpret_cast<const float2*>(words.halfNorms) + tile * 4 + lane % 4);
  };
  const int tileCount = (words.count + kWordsInTile - 1) / kWordsInTile;
  fetch(0, 0);
  for (int first = 0; first < tileCount; first += kTilesInSegment) {
    for (int tile = first; tile < min(first + kTilesInSegment, tileCount); tile += 2) {
      fetch(tile + 1, 1);
      contest.meet(tiles[0], norms[0], 2 * (tile - first));
      fetch(tile + 2, 0);
      contest.meet(tiles[1], norms[1], 2 * (tile - first) + 2);
    }
    contest.endSegment(job, words.count, first, firstRow, lane);
  }
}

constexpr int kVerifyLanes = 8;

/// Finds each winner's true distance, and lists the vector unless no other word can be 0.1% nearer.
__global__ void verifyKernel(WordTables words, SearchJob job) {
  const int lane = threadIdx.x % kVerifyLanes;
  const int wanted = blockIdx.x * (kThreads / kVerifyLanes) + threadIdx.x / kVerifyLanes;
  const int row = min(wanted, job.count - 1);
  const float* vector = job.vectors + static_cast<size_t>(row) * words.length;
  const float* word = words.rows + static_cast<size_t>(job.words[row]) * words.length;
  float3 squares{0, 0, 0};
#pragma unroll 8
  for (int i = lane; i < words.length; i += kVerifyLanes) {
    const float value = (vector[i] - words.mean[i]) * words.scale;
    const float moved = __half2float(__float2half_rn(value)) - value;
    const float gap = vector[i] - word[i];
    squares = {squares.x + gap * gap, squares.y + value * value, squares.z + moved * moved};
  }
  squares = {sumOverLanes(squares.x, kVerifyLanes), sumOverLanes(squares.y, kVerifyLanes),
             sumOverLanes(squares.z, kVerifyLanes)};
  if (lane != 0 || wanted != row) return;
  job.distances[row] = squares.x;

  const float distance = sqrtf(squares.x) * words.scale;
  const float rivalNorm = fminf(words.longest, 1.001F * (sqrtf(squares.y) + distance));  // Of any word that is nearer.
  const float summingError = (words.length / 16 + 8) * 0x1p-22F * (squares.y + rivalNorm * rivalNorm);
  const float second = sqrtf(fmaxf(2 * job.bestTwo[row].y * (1 - 0x1p-12F) - summingError, 0));
  const float nearestRival = second - sqrtf(squares.z) - words.roundingPart * rivalNorm;
  if (!(distance <= 1.0009F * nearestRival && squares.x < kFar) && squares.x != 0)
    job.doubtful[atomicAdd(&job.counters->doubtful, 1)] = row;
}

constexpr int kExactThreads = 256;

/// A block takes several vectors at once, of the doubtful or of all, and a thread several words.
__global__ void __launch_bounds__(kExactThreads) exactKernel(WordTables words, SearchJob job, bool all) {
  constexpr int kRows = 8;
  constexpr int kWords = 4;
  __shared__ unsigned long long nearest[kRows];
  const int count = all ? job.count : job.counters->doubtful;
  for (int first = blockIdx.x * kRows; first < count; first += gridDim.x * kRows) {
    const auto rowOf = [&](int i) { return all ? min(first + i, count - 1) : job.doubtful[min(first + i, count - 1)]; };
    const float* vectors[kRows];
    unsigned long long keys[kRows];
#pragma unroll
    for (int i = 0; i < kRows; ++i) {
      vectors[i] = job.vectors + static_cast<size_t>(rowOf(i)) * words.length;
      keys[i] = ~0ULL;
    }
    if (threadIdx.x < kRows) nearest[threadIdx.x] = ~0ULL;
    __syncthreads();
    for (int word = threadIdx.x; word < words.count; word += kWords * kExactThreads) {
      const auto wordOf = [&](int j) { return min(word + j * kExactThreads, words.count - 1); };
      float sums[kRows][kWords]{};
#pragma unroll 4
      for (int at = 0; at < words.length; ++at) {
#pragma unroll
        for (int i = 0; i < kRows * kWords; ++i) {
          const float gap = __ldg(words.columns + static_cast<size_t>(at) * words.count + wordOf(i % kWords)) -
                            __ldg(vectors[i / kWords] + at);
          sums[i / kWords][i % kWords] += gap * gap;
        }
      }
      // Floats from zero up order as their bits do, and NaN comes last.
#pragma unroll
      for (int i = 0; i < kRows * kWords; ++i) {
        const unsigned long long bits = __float_as_uint(sums[i / kWords][i % kWords]);
        keys[i / kWords] = min(keys[i / kWords], bits << 32 | wordOf(i % kWords));
      }
    }
#pragma unroll
    for (int i = 0; i < kRows; ++i) {
      for (int apart = kWarp / 2; apart > 0; apart /= 2)
        keys[i] = min(keys[i], __shfl_xor_sync(kWholeWarp, keys[i], apart));
      if (threadIdx.x % kWarp == 0) atomicMin(&nearest[i], keys[i]);
    }
    __syncthreads();
    if (threadIdx.x < min(kRows, count - first)) {
      const int row = rowOf(threadIdx.x);
      const float distance = __uint_as_float(nearest[threadIdx.x] >> 32);
      job.words[row] = static_cast<int>(nearest[threadIdx.x] & 0xFFFFFFFF);
      job.distances[row] = distance;
      if (!isfinite(distance)) atomicMin(&job.counters->firstBad, static_cast<unsigned>(row));
    }
  }
}

__global__ void widenKernel(const unsigned char* bytes, float* floats, size_t count) {
  const size_t index = static_cast<size_t>(blockIdx.x) * kThreads + threadIdx.x;
  if (index < count) floats[index] = bytes[index];
}

template <int Slices, int Blocks>
void launchRounded(const WordTables& words, const SearchJob& job, cudaStream_t stream) {
  roundedKernel<Slices, Blocks>
      <<<divideUp(job.count, kThreads / kWarp * 16 * Blocks), kThreads, 0, stream>>>(words, job);
}

}  // namespace

cudaError_t findNearest(const WordTables& words, const SearchJob& job, cudaStream_t stream) {
  constexpr int kMostExactBlocks = 2048;
  const bool allExact = words.length > kLongestOnTensorCores;
  if (!allExact) {
    const int slices = slicesOf(words.length);
    if (slices == 1) launchRounded<1, 4>(words, job, stream);
    if (slices == 2) launchRounded<2, 4>(words, job, stream);
    if (slices == 4) launchRounded<4, 4>(words, job, stream);
    if (slices == 8) launchRounded<8, 2>(words, job, stream);
    if (slices == 16) launchRounded<16, 1>(words, job, stream);
    verifyKernel<<<divideUp(job.count, kThreads / kVerifyLanes), kThreads, 0, stream>>>(words, job);
  }
  exactKernel<<<min(divideUp(job.count, 8), kMostExactBlocks), kExactThreads, 0, stream>>>(words, job, allExact);
  return cudaGetLastError();
}

cudaError_t widen(const unsigned char* bytes, float* floats, size_t count, cudaStream_t stream) {
  widenKernel<<<(count + kThreads - 1) / kThreads, kThreads, 0, stream>>>(bytes, floats, count);
  return cudaGetLastError();
}

}  // namespace fragsight::cuda
