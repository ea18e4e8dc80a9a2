#pragma once

#include <cuda_runtime_api.h>

// Every pointer is to device memory.
namespace fragsight::cuda {

/// Longer vectors do not fit a warp's registers, and are all searched exactly.
constexpr int kMaxTensorCoreLength = 512;
/// Words are multiplied a tile at a time, and values a slice at a time.
constexpr int kWordsInTile = 8;
constexpr int kValuesInSlice = 32;
constexpr unsigned kNoBadVector = 0xFFFFFFFF;

/// A power of two.
constexpr int slicesOf(int length) {
  int slices = 1;
  while (slices * kValuesInSlice < length) slices *= 2;
  return slices;
}

/// "Rounded" means: less `mean`, times `scale`, in 16 bits.
struct WordTables {
  int count;
  int length;
  const float* rows;
  const float* columns;  ///< The same, transposed.
  const float* mean;
  float scale;
  /// The rounded words negated: by tile, then slice, then word. Two tiles of padding follow.
  const uint4* tiles;
  const float* halfNorms;  ///< Half of each rounded word's squared norm, and a huge value for padding.
  float longest;           ///< The greatest norm of a rounded word.
  float roundingPart;      ///< The most that rounding moved a word, as a part of its norm.
  /// If it is not 0, Hopper's search is used, and `tiles` points at `WordChunk`s, which hold the norms too.
  int hopperBlocks;
  bool exact;  ///< Whether a vector is searched again if any other word could be as near.
};

struct SearchCounters {
  unsigned doubtful;
  unsigned firstBad;  ///< The first vector whose distance is not finite.
};

struct SearchJob {
  const float* vectors;
  int count;
  int* words;
  float* distances;
  // Scratch: one for each vector, and one in all.
  float2* bestTwo;
  int* doubtful;
  SearchCounters* counters;
};

/// Searches in 16 bits, then bounds what rounding may have hidden, and searches exactly where that could exceed 0.1%.
cudaError_t findNearest(const WordTables& words, const SearchJob& job, cudaStream_t stream);

cudaError_t widen(const unsigned char* bytes, float* floats, size_t count, cudaStream_t stream);

}  // namespace fragsight::cuda
