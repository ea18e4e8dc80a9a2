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

__device__ float centred(const WordTables& words, const float* vector, int i) {
  return i < words.length ? (vector[i] - words.mean[i]) * words.scale : 0;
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
  __device__ void load(const WordTables& words, const SearchJob& job, int firstRow, int lane) {
#pragma unroll
    for (int i = 0; i < 2 * Blocks; ++i) {
      const float* vector = job.vectors + static_cast<size_t>(min(firstRow + 8 * i, job.count - 1)) * words.length;
      float squares = 0;
#pragma unroll
      for (int pair = 0; pair < 4 * Slices; ++pair) {
        const int at = pair / 4 * kValuesInSlice + lane % 4 * 8 + pair % 4 * 2;
        const __half2 rounded = __floats2half2_rn(centred(words, vector, at), centred(words, vector, at + 1));
        const float2 values = __half22float2(rounded);
        squares += values.x * values.x + values.y * values.y;
        vectors[i / 2][pair / 2][pair % 2 * 2 + i % 2] = *reinterpret_cast<const unsigned*>(&rounded);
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
  __device__ void endSegment(const SearchJob& job, int firstTile, int firstRow, int lane) {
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
      job.words[row] = word;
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
  contest.load(words, job, firstRow, lane);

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
    contest.endSegment(job, first, firstRow, lane);
  }
}

/// A warp for each vector finds the winner's true distance, and lists the vector unless no other word can be 0.1%
/// nearer.
__global__ void verifyKernel(WordTables words, SearchJob job) {
  const int lane = threadIdx.x % kWarp;
  const int row = blockIdx.x * (kThreads / kWarp) + threadIdx.x / kWarp;
  if (row >= job.count) return;
  const int winner = min(job.words[row], words.count - 1);  // Any, if the vector overflowed 16 bits.
  const float* vector = job.vectors + static_cast<size_t>(row) * words.length;
  const float* word = words.rows + static_cast<size_t>(winner) * words.length;
  float3 squares{0, 0, 0};
  for (int i = lane; i < words.length; i += kWarp) {
    const float value = centred(words, vector, i);
    const float moved = __half2float(__float2half_rn(value)) - value;
    const float gap = vector[i] - word[i];
    squares = {squares.x + gap * gap, squares.y + value * value, squares.z + moved * moved};
  }
  squares = {sumOverLanes(squares.x, kWarp), sumOverLanes(squares.y, kWarp), sumOverLanes(squares.z, kWarp)};
  if (lane != 0) return;
  job.words[row] = winner;
  job.distances[row] = squares.x;

  const float distance = sqrtf(squares.x) * words.scale;
  const float rivalNorm = fminf(words.longest, 1.001F * (sqrtf(squares.y) + distance));  // Of any word that is nearer.
  const float summingError = (words.length / 16 + 8) * 0x1p-22F * (squares.y + rivalNorm * rivalNorm);
  const float second = sqrtf(fmaxf(2 * job.bestTwo[row].y * (1 - 0x1p-12F) - summingError, 0));
  const float nearestRival = second - sqrtf(squares.z) - words.roundingPart * rivalNorm;
  if (!(distance <= 1.0009F * nearestRival && squares.x < kFar) && squares.x != 0)
    job.doubtful[atomicAdd(&job.counters->doubtful, 1)] = row;
}

/// A block takes several vectors at once, of the doubtful or of all, and a thread a word at a time.
__global__ void __launch_bounds__(kThreads) exactKernel(WordTables words, SearchJob job, bool all) {
  constexpr int kRows = 8;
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
    for (int word = threadIdx.x; word < words.count; word += kThreads) {
      float sums[kRows]{};
#pragma unroll 4
      for (int at = 0; at < words.length; ++at) {
        const float value = __ldg(words.columns + static_cast<size_t>(at) * words.count + word);
#pragma unroll
        for (int i = 0; i < kRows; ++i) sums[i] += (value - __ldg(vectors[i] + at)) * (value - __ldg(vectors[i] + at));
      }
      // Floats from zero up order as their bits do, and NaN comes last.
#pragma unroll
      for (int i = 0; i < kRows; ++i)
        keys[i] = min(keys[i], static_cast<unsigned long long>(__float_as_uint(sums[i])) << 32 | word);
    }
#pragma unroll
    for (int i = 0; i < kRows; ++i) atomicMin(&nearest[i], keys[i]);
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
    verifyKernel<<<divideUp(job.count, kThreads / kWarp), kThreads, 0, stream>>>(words, job);
  }
  exactKernel<<<min(divideUp(job.count, 8), kMostExactBlocks), kThreads, 0, stream>>>(words, job, allExact);
  return cudaGetLastError();
}

}  // namespace fragsight::cuda
