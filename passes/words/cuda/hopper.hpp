#pragma once

#include "passes/words/cuda/kernels.hpp"

// The search in 16 bits with the instructions that only Hopper has, for vectors of 65 to 128 values.
namespace fragsight::cuda {

constexpr int kHopperSlices = 4;
constexpr int kWordsInChunk = 128;

/// What a block takes into shared memory at a time.
struct WordChunk {
  // NOLINTBEGIN(modernize-avoid-c-arrays): kernels cannot index a `std::array`.
  /// Two values in each. By tile, then slice, then which pair of a lane's eight values, then word, then lane.
  unsigned pairs[kWordsInChunk * kHopperSlices * kValuesInSlice / 2];
  float2 halfNorms[kWordsInChunk / 2];
  // NOLINTEND(modernize-avoid-c-arrays)
};

/// How many blocks fill the current device. 0 if it, or this build, lacks the instructions.
int hopperBlocks();
/// Gives each vector a word, and lists the doubtful.
void searchOnHopper(const WordTables& words, const SearchJob& job, cudaStream_t stream);

}  // namespace fragsight::cuda
