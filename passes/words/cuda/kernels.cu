#include "engine/arithmetic.hpp"
#include "passes/common/cuda/instructions.cuh"
#include "passes/words/cuda/hopper.hpp"
#include "passes/words/cuda/rows.cuh"

namespace fragsight::cuda {
namespace {

constexpr int kThreads = 128;

/// A half squared distance carries its word in its lowest bits, so that one minimum keeps both. Those bits number a
/// lane's two words in each tile of a segment.
constexpr unsigned kWordBits = 1023;
constexpr int kTilesInSegment = (kWordBits + 1) / 2;

struct BestTwo {
  float best = kFar;
  float second = kFar;

  __device__ void offer(float low, float high) {
    second = fminf(fminf(second, high), fmaxf(best, low));
    best = fminf(best, low);
  }
};

template <int Slices, int Blocks>
struct Contest {
  RoundedRows<Slices, Blocks> rows;
  BestTwo leaders[Blocks][2];

  /// The paper's decomposition: both norms, less the product. Each slice, once used, gives way to that of `next`.
  __device__ void meet(uint4 (&tile)[Slices], const uint4* next, float2 wordNorms, unsigned tag) {
    float sums[Blocks][4];
#pragma unroll
    for (int i = 0; i < 4 * Blocks; ++i)
      sums[i / 4][i % 4] = rows.halfNorms[i / 4][i / 2 % 2] + (i % 2 ? wordNorms.y : wordNorms.x);
#pragma unroll
    for (int step = 0; step < 2 * Slices; ++step) {
      const uint4 slice = tile[step / 2];
#pragma unroll
      for (int block = 0; block < Blocks; ++block)
        multiplyAdd(sums[block], rows.values[block][step],
                    step % 2 ? uint2{slice.z, slice.w} : uint2{slice.x, slice.y});
      if (step % 2) tile[step / 2] = __ldg(next + step / 2 * kWarp);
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

/// No distance is ever stored. The words come through the cache, ahead of their use.
template <int Slices, int Blocks>
__global__ void __launch_bounds__(kThreads, 2) roundedKernel(WordTables words, SearchJob job) {
  const int lane = threadIdx.x % kWarp;
  const int firstRow = (blockIdx.x * kThreads + threadIdx.x) / kWarp * 16 * Blocks + lane / 4;
  if (firstRow - lane / 4 >= job.count) return;
  Contest<Slices, Blocks> contest;
  contest.rows.load(words, job, firstRow);

  constexpr int kAhead = Slices <= 4 ? 2 : 1;  // As many as the registers hold.
  const auto tileAt = [&](int tile) { return words.tiles + static_cast<size_t>(tile) * Slices * kWarp + lane; };
  const auto normsAt = [&](int tile) {
    return __ldg(reinterpret_cast<const float2*>(words.halfNorms) + tile * 4 + lane % 4);
  };
  uint4 tiles[kAhead][Slices];
  float2 norms[kAhead];
#pragma unroll
  for (int i = 0; i < kAhead; ++i) {
#pragma unroll
    for (int slice = 0; slice < Slices; ++slice) tiles[i][slice] = __ldg(tileAt(i) + slice * kWarp);
    norms[i] = normsAt(i);
  }
  const int tileCount = (words.count + kWordsInTile - 1) / kWordsInTile;
  for (int first = 0; first < tileCount; first += kTilesInSegment) {
#pragma unroll 1
    for (int tile = first; tile < min(first + kTilesInSegment, tileCount); tile += kAhead) {
#pragma unroll
      for (int i = 0; i < kAhead; ++i) {
        contest.meet(tiles[i], tileAt(tile + i + kAhead), norms[i], 2 * (tile + i - first));
        norms[i] = normsAt(tile + i + kAhead);
      }
    }
    contest.endSegment(job, first, firstRow, lane);
  }
}

__global__ void verifyKernel(WordTables words, SearchJob job) {
  const int row = (blockIdx.x * kThreads + threadIdx.x) / 4;
  const bool real = row < job.count;
  verify(words, job, row, real ? job.words[row] : 0, real ? job.bestTwo[row].y : 0);
}

constexpr int kExactThreads = 256;

/// A block takes `Rows` vectors at once, of the doubtful or of all. A thread takes several words, and loads `Run`
/// values of each before it uses any.
template <int Rows, int Run>
__device__ void searchExactly(const WordTables& words, const SearchJob& job, int count, bool all) {
  constexpr int kWords = 4;
  __shared__ unsigned long long nearest[Rows];
  for (int first = blockIdx.x * Rows; first < count; first += gridDim.x * Rows) {
    const auto rowOf = [&](int i) { return all ? min(first + i, count - 1) : job.doubtful[min(first + i, count - 1)]; };
    const float* vectors[Rows];
    unsigned long long keys[Rows];
#pragma unroll
    for (int i = 0; i < Rows; ++i) {
      vectors[i] = job.vectors + static_cast<size_t>(rowOf(i)) * words.length;
      keys[i] = ~0ULL;
    }
    if (threadIdx.x < Rows) nearest[threadIdx.x] = ~0ULL;
    __syncthreads();
    for (int word = threadIdx.x; word < words.count; word += kWords * kExactThreads) {
      const auto wordOf = [&](int j) { return min(word + j * kExactThreads, words.count - 1); };
      float sums[Rows][kWords]{};
      for (int start = 0; start < words.length; start += Run) {
        float own[Run][Rows];
        float others[Run][kWords];
#pragma unroll
        for (int step = 0; step < Run; ++step) {
          const int at = start + step;
          const float* column = words.columns + static_cast<size_t>(at) * words.count;
#pragma unroll
          for (int i = 0; i < Rows; ++i) own[step][i] = at < words.length ? __ldg(vectors[i] + at) : 0;
#pragma unroll
          for (int j = 0; j < kWords; ++j) others[step][j] = at < words.length ? __ldg(column + wordOf(j)) : 0;
        }
#pragma unroll
        for (int i = 0; i < Run * Rows * kWords; ++i) {
          const float gap = others[i / kWords / Rows][i % kWords] - own[i / kWords / Rows][i / kWords % Rows];
          sums[i / kWords % Rows][i % kWords] += gap * gap;
        }
      }
      // Floats from zero up order as their bits do, and NaN comes last.
#pragma unroll
      for (int i = 0; i < Rows * kWords; ++i) {
        const unsigned long long bits = __float_as_uint(sums[i / kWords][i % kWords]);
        keys[i / kWords] = min(keys[i / kWords], (bits << 32) | wordOf(i % kWords));
      }
    }
#pragma unroll
    for (int i = 0; i < Rows; ++i) {
      for (int apart = kWarp / 2; apart > 0; apart /= 2)
        keys[i] = min(keys[i], __shfl_xor_sync(kWholeWarp, keys[i], apart));
      if (threadIdx.x % kWarp == 0) atomicMin(&nearest[i], keys[i]);
    }
    __syncthreads();
    if (threadIdx.x < min(Rows, count - first)) {
      const int row = rowOf(threadIdx.x);
      const float distance = __uint_as_float(nearest[threadIdx.x] >> 32);
      job.words[row] = static_cast<int>(nearest[threadIdx.x] & 0xFFFFFFFF);
      job.distances[row] = distance;
      if (!isfinite(distance)) atomicMin(&job.counters->firstBad, static_cast<unsigned>(row));
    }
  }
}

/// A few vectors are done soonest by a block each, and many by sharing each word's load. The results are the same.
__global__ void __launch_bounds__(kExactThreads, 2) exactKernel(WordTables words, SearchJob job, bool all) {
  constexpr int kFew = 512;
  const int count = all ? job.count : job.counters->doubtful;
  count <= kFew ? searchExactly<1, 16>(words, job, count, all) : searchExactly<8, 2>(words, job, count, all);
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
  constexpr int kMaxExactBlocks = 2048;
  const bool allExact = words.length > kMaxTensorCoreLength;
  if (words.hopperBlocks > 0) {
    searchOnHopper(words, job, stream);
  } else if (!allExact) {
    const int slices = slicesOf(words.length);
    if (slices == 1) launchRounded<1, 4>(words, job, stream);
    if (slices == 2) launchRounded<2, 4>(words, job, stream);
    if (slices == 4) launchRounded<4, 4>(words, job, stream);
    if (slices == 8) launchRounded<8, 2>(words, job, stream);
    if (slices == 16) launchRounded<16, 1>(words, job, stream);
    verifyKernel<<<divideUp(job.count, kThreads / 4), kThreads, 0, stream>>>(words, job);
  }
  exactKernel<<<min(job.count, kMaxExactBlocks), kExactThreads, 0, stream>>>(words, job, allExact);
  return cudaGetLastError();
}

cudaError_t widen(const unsigned char* bytes, float* floats, size_t count, cudaStream_t stream) {
  widenKernel<<<(count + kThreads - 1) / kThreads, kThreads, 0, stream>>>(bytes, floats, count);
  return cudaGetLastError();
}

}  // namespace fragsight::cuda
