#include "passes/scenes/cuda/kernels.hpp"

namespace fragsight::cuda {
namespace {

/// A block takes one cell of the coarsest scale, and all the finer ones within it.
constexpr int kTileSide = kSceneSide / cellsAcross(0);
constexpr int kFinestInTile = cellsAcross(kScales - 1) / cellsAcross(0);
constexpr int kTileThreads = 256;

__global__ void cellsKernel(const std::uint16_t* gradients, int* cells) {
  __shared__ int histograms[kFinestInTile][kFinestInTile][kOrientations];
  gradients += (blockIdx.z * kSceneSide + blockIdx.y * kTileSide) * kSceneSide + blockIdx.x * kTileSide;
  cells += blockIdx.z * kCells * kOrientations;
  for (int i = threadIdx.x; i < sizeof histograms / sizeof(int); i += kTileThreads) (&histograms[0][0][0])[i] = 0;
  __syncthreads();
  for (int i = threadIdx.x; i < kTileSide * kTileSide; i += kTileThreads) {
    constexpr int kFinestSide = kTileSide / kFinestInTile;
    const int x = i % kTileSide;
    const int y = i / kTileSide;
    const int gradient = gradients[y * kSceneSide + x];
    atomicAdd(&histograms[y / kFinestSide][x / kFinestSide][gradient % kOrientations], gradient / kOrientations);
  }

  // Each coarser cell is summed into the place of its first quarter.
  for (int scale = kScales - 1; scale >= 0; --scale) {
    __syncthreads();
    const int across = 1 << scale;
    const int span = kFinestInTile / across;
    for (int i = threadIdx.x; i < across * across * kOrientations; i += kTileThreads) {
      const int bin = i % kOrientations;
      const int x = i / kOrientations % across;
      const int y = i / kOrientations / across;
      int& sum = histograms[y * span][x * span][bin];
      for (int quarter = 1; quarter < 4 && span > 1; ++quarter)
        sum += histograms[y * span + quarter / 2 * span / 2][x * span + quarter % 2 * span / 2][bin];
      const int cell = firstCell(scale) + (blockIdx.y * across + y) * cellsAcross(scale) + blockIdx.x * across + x;
      cells[cell * kOrientations + bin] = sum;
    }
  }
}

/// A block for each patch, a thread for each value.
__global__ void descriptorsKernel(const int* cells, DescriptorKind kind, std::uint8_t* descriptors) {
  __shared__ int whole[kOrientations];
  __shared__ unsigned long long total;
  const int thread = threadIdx.x;
  int scale = kScales - 1;
  while (blockIdx.x < firstPatch(scale)) --scale;
  const int* histogram =
      cellOf(cells + blockIdx.y * kCells * kOrientations, scale, blockIdx.x - firstPatch(scale), thread / 8);
  if (thread < kOrientations) whole[thread] = 0;
  if (thread == 0) total = 0;
  __syncthreads();

  int main = 0;
  if (!kind.upright) {
    for (int i = thread % 8; i < kOrientations; i += 8) atomicAdd(&whole[i], histogram[i]);
    __syncthreads();
    main = mainOrientation(whole);
  }
  const int value = binOf(histogram, thread % 8, main, kind);
  unsigned long long mass = massOf(value, kind);
  for (int apart = 16; apart > 0; apart /= 2) mass += __shfl_xor_sync(0xFFFFFFFF, mass, apart);
  if (thread % 32 == 0) atomicAdd(&total, mass);
  __syncthreads();
  descriptors[(blockIdx.y * kPatches + blockIdx.x) * kDescriptorLength + thread] = byteOf(value, total, scale, kind);
}

}  // namespace

cudaError_t describePatches(const std::uint16_t* gradients, int images, DescriptorKind kind, int* cells,
                            std::uint8_t* descriptors, cudaStream_t stream) {
  cellsKernel<<<dim3(cellsAcross(0), cellsAcross(0), images), kTileThreads, 0, stream>>>(gradients, cells);
  descriptorsKernel<<<dim3(kPatches, images), kDescriptorLength, 0, stream>>>(cells, kind, descriptors);
  return cudaGetLastError();
}

}  // namespace fragsight::cuda
