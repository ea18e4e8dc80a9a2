#include "passes/scenes/cuda/kernels.hpp"

#include <type_traits>

#include "passes/common/cuda/instructions.cuh"

namespace fragsight::cuda {
namespace {

/// A block takes one cell of the coarsest scale, and all the finer ones within it.
constexpr int kTileSide = kSceneSide / cellsAcross(0);
constexpr int kFinestInTile = cellsAcross(kScales - 1) / cellsAcross(0);
constexpr int kTileThreads = 256;

// These two give exactly what shaders/scenes/gradients.glsl does.
__device__ int magnitudeOf(int2 d) { return __float2int_rn(sqrtf(static_cast<float>(16 * (d.x * d.x + d.y * d.y)))); }

__device__ int orientationOf(int2 d) {
  const int major = max(abs(d.x), abs(d.y));
  const int minor = min(abs(d.x), abs(d.y)) << 20;
  int bin = (minor > major * 103276) + (minor > major * 318082) + (minor > major * 560476) + (minor > major * 860544);
  if (abs(d.y) > abs(d.x)) bin = 8 - bin;
  if (d.x < 0) bin = 16 - bin;
  return (d.y < 0 ? 32 - bin : bin) & 31;
}

__device__ int2 gradientAt(const std::uint8_t* square, int x, int y) {
  const auto at = [square](int column, int row) { return __ldg(square + row * kSceneSide + column); };
  return {at(min(x + 1, kSceneSide - 1), y) - at(max(x - 1, 0), y),
          at(x, min(y + 1, kSceneSide - 1)) - at(x, max(y - 1, 0))};
}

__global__ void cellsKernel(const std::uint8_t* squares, int* cells) {
  __shared__ int histograms[kFinestInTile][kFinestInTile][kOrientations];
  const std::uint8_t* square = squares + blockIdx.z * kSceneSide * kSceneSide;
  cells += blockIdx.z * kCells * kOrientations;
  for (int cell = threadIdx.x / kOrientations; cell < kFinestInTile * kFinestInTile;
       cell += kTileThreads / kOrientations)
    histograms[cell / kFinestInTile][cell % kFinestInTile][threadIdx.x % kOrientations] = 0;
  __syncthreads();
  for (int i = threadIdx.x; i < kTileSide * kTileSide; i += kTileThreads) {
    constexpr int kFinestSide = kTileSide / kFinestInTile;
    const int x = i % kTileSide;
    const int y = i / kTileSide;
    const int2 gradient = gradientAt(square, blockIdx.x * kTileSide + x, blockIdx.y * kTileSide + y);
    atomicAdd(&histograms[y / kFinestSide][x / kFinestSide][orientationOf(gradient)], magnitudeOf(gradient));
  }

  // Each coarser cell is summed into the place of its first quarter.
#pragma unroll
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

constexpr int kWarp = 32;
constexpr int kPatchesInBlock = 5;
static_assert(kPatches % kPatchesInBlock == 0 && kOrientations == kWarp);

/// A warp for each patch, a lane for half a cell. `Four` is `uchar4` or `float4`.
template <typename Four>
__global__ void descriptorsKernel(const int* cells, DescriptorKind kind, Four* descriptors) {
  __shared__ int wholes[kPatchesInBlock][kOrientations];
  const int lane = threadIdx.x;
  const int inImage = blockIdx.x * kPatchesInBlock + threadIdx.y;
  int scale = 0;
  int first = 0;
#pragma unroll
  for (int finer = 1; finer < kScales; ++finer) {
    if (inImage < firstPatch(finer)) continue;
    scale = finer;
    first = firstPatch(finer);
  }
  const int patch = inImage - first;
  cells += blockIdx.y * kCells * kOrientations;

  int main = 0;
  if (!kind.upright) {
    int sum = 0;
    for (int cell = 0; cell < 16; ++cell) sum += cellOf(cells, scale, patch, cell)[lane];
    wholes[threadIdx.y][lane] = sum;
    __syncwarp();
    main = mainOrientation(wholes[threadIdx.y]);
  }
  const int* histogram = cellOf(cells, scale, patch, lane / 2);
  int values[4];
  unsigned long long total = 0;
#pragma unroll
  for (int i = 0; i < 4; ++i) total += massOf(values[i] = binOf(histogram, lane % 2 * 4 + i, main, kind), kind);
  for (int apart = kWarp / 2; apart > 0; apart /= 2) total += __shfl_xor_sync(kWholeWarp, total, apart);

  const int row = std::is_same_v<Four, float4>
                      ? first * gridDim.y + blockIdx.y * patchesAcross(scale) * patchesAcross(scale) + patch
                      : blockIdx.y * kPatches + inImage;
  const auto at = [&](int i) -> decltype(Four::x) { return byteOf(values[i], total, scale, kind); };
  descriptors[row * kWarp + lane] = {at(0), at(1), at(2), at(3)};
}

template <typename Four>
cudaError_t launch(const std::uint8_t* squares, int images, DescriptorKind kind, int* cells, Four* descriptors,
                   cudaStream_t stream) {
  cellsKernel<<<dim3(cellsAcross(0), cellsAcross(0), images), kTileThreads, 0, stream>>>(squares, cells);
  descriptorsKernel<<<dim3(kPatches / kPatchesInBlock, images), dim3(kWarp, kPatchesInBlock), 0, stream>>>(cells, kind,
                                                                                                           descriptors);
  return cudaGetLastError();
}

}  // namespace

cudaError_t describePatches(const std::uint8_t* squares, int images, DescriptorKind kind, int* cells,
                            std::uint8_t* descriptors, cudaStream_t stream) {
  return launch(squares, images, kind, cells, reinterpret_cast<uchar4*>(descriptors), stream);
}

cudaError_t describePatches(const std::uint8_t* squares, int images, DescriptorKind kind, int* cells,
                            float* descriptors, cudaStream_t stream) {
  return launch(squares, images, kind, cells, reinterpret_cast<float4*>(descriptors), stream);
}

}  // namespace fragsight::cuda
