#include "passes/cnn/cuda/kernels.hpp"

#include <cuda_fp16.h>

#include "engine/arithmetic.hpp"
#include "passes/common/cuda/instructions.cuh"

namespace fragsight::cuda {
namespace {

/// A warp takes this many rows of a tile, each the 16 rows of one matrix.
constexpr int kRowsInWarp = 4;
constexpr int kThreads = kTileSide / kRowsInWarp * kWarpSize;
constexpr unsigned kAllLanes = 0xFFFFFFFF;

enum class Ending { Store, Halve, List };

template <int Groups>
using Sums = float[kRowsInWarp][Groups][4];

__device__ unsigned pack(float low, float high) {
  const __half2 pair = __floats2half2_rn(low, high);
  return reinterpret_cast<const unsigned&>(pair);
}

__device__ float2 unpack(unsigned word) { return __half22float2(reinterpret_cast<const __half2&>(word)); }

__device__ float activate(Activation activation, float sum) {
  if (activation == Activation::Tanh) return hardwareTanh(sum);
  return activation == Activation::Relu ? fmaxf(sum, 0) : sum;
}

__device__ float pool(Pooling pooling, float a, float b) {
  return pooling == Pooling::Mean ? 0.5F * (a + b) : fmaxf(a, b);
}

/// Gains and biases of a pair of channels, and the activation.
__device__ unsigned finishPooling(const Layer& layer, int pair, float low, float high) {
  const auto* constants = reinterpret_cast<const float2*>(layer.constants);
  const int row = layer.batches * layer.groupsInBatch * kChannelsPerGroup / 2;
  const float2 gain = __ldg(constants + row + pair);
  const float2 bias = __ldg(constants + 2 * row + pair);
  return pack(activate(layer.activation, low * gain.x + bias.x), activate(layer.activation, high * gain.y + bias.y));
}

/// A block's places. They lie a dilation apart, so that within the tile a window's values are neighbours.
struct Tile {
  __device__ explicit Tile(int dilation)
      : spacing(dilation),
        left(static_cast<int>(blockIdx.x * kTileSide * dilation + (blockIdx.z & (dilation - 1)))),
        top(static_cast<int>(blockIdx.y * kTileSide * dilation + (blockIdx.z / dilation))) {}

  __device__ int x(int column) const { return left + column * spacing; }
  __device__ int y(int row) const { return top + row * spacing; }

  int spacing, left, top;
  int lane = static_cast<int>(threadIdx.x % kWarpSize);
  int firstRow = static_cast<int>(threadIdx.x / kWarpSize * kRowsInWarp);
  int column = lane / 4;  ///< The thread holds this one and the one 8 further.
  int pair = lane % 4;    ///< Of a group's channels.
};

/// Two of a word's bytes as (pixel - 128) / 64. With 0x64 above it, a byte is the half 1024 + pixel.
__device__ unsigned twoPixels(unsigned word, unsigned selector) {
  const unsigned biased = __byte_perm(word, 0x64646464, selector);
  const __half2 pair =
      __hfma2(reinterpret_cast<const __half2&>(biased), __float2half2_rn(1.0F / 64), __float2half2_rn(-18));
  return reinterpret_cast<const unsigned&>(pair);
}

/// For each place, the eight pixels from it rightwards.
__device__ void loadPixels(uint4* inputs, const uint2* pixels, TensorShape shape, const Tile& tile, int rows) {
  const int across = shape.width / 8;
  for (int i = static_cast<int>(threadIdx.x); i < rows * kTileSide; i += kThreads) {
    const int x = tile.x(i % kTileSide);
    const uint2* row = pixels + min(tile.y(i / kTileSide), shape.height - 1) * across;
    const uint2 near = __ldg(row + min(x / 8, across - 1));
    const uint2 far = __ldg(row + min(x / 8 + 1, across - 1));
    const uint3 words = (x & 4) == 0 ? make_uint3(near.x, near.y, far.x) : make_uint3(near.y, far.x, far.y);
    const unsigned low = __funnelshift_r(words.x, words.y, 8 * (x & 3));
    const unsigned high = __funnelshift_r(words.y, words.z, 8 * (x & 3));
    inputs[i] = {twoPixels(low, 0x4140), twoPixels(low, 0x4342), twoPixels(high, 0x4140), twoPixels(high, 0x4342)};
  }
}

__device__ void loadChannels(uint4* inputs, const uint4* channels, TensorShape shape, const Tile& tile, int rows,
                             int columns) {
  for (int i = static_cast<int>(threadIdx.x); i < rows * columns; i += kThreads) {
    const uint4* place =
        channels + min(tile.y(i / columns), shape.height - 1) * shape.width + min(tile.x(i % columns), shape.width - 1);
#pragma unroll 4
    for (int group = 0; group < shape.groups; ++group)
      inputs[group * rows * columns + i] = __ldg(place + group * shape.height * shape.width);
  }
}

template <int Groups>
__device__ void startFrom(Sums<Groups>& sums, const float* bias, const Tile& tile) {
#pragma unroll
  for (int group = 0; group < Groups; ++group) {
    const float2 own = __ldg(reinterpret_cast<const float2*>(bias) + 4 * group + tile.pair);
#pragma unroll
    for (auto& row : sums) {
      row[group][0] = row[group][2] = own.x;
      row[group][1] = row[group][3] = own.y;
    }
  }
}

/// Each step's weights are fetched during the step before.
template <int Groups>
__device__ void accumulate(Sums<Groups>& sums, const Layer& layer, int batch, const uint4* inputs, const Tile& tile) {
  const int columns = kTileSide + layer.columns - 1;
  inputs += tile.firstRow * columns + tile.lane % 16;
  const uint2* weights = layer.weights + batch * layer.steps * Groups * kWarpSize + tile.lane;
  const int* offsets = layer.termOffsets + tile.lane / 16;
  int offset = __ldg(offsets);
  uint2 next[Groups];
#pragma unroll
  for (int group = 0; group < Groups; ++group) next[group] = __ldg(weights + group * kWarpSize);
#pragma unroll 2
  for (int step = 1; step <= layer.steps; ++step) {
    unsigned matrices[kRowsInWarp][4];
#pragma unroll
    for (int row = 0; row < kRowsInWarp; ++row) loadMatrix(matrices[row], inputs + row * columns + offset);
    offset = __ldg(offsets + 2 * step);
#pragma unroll
    for (int group = 0; group < Groups; ++group) {
      const uint2 now = next[group];
      next[group] = __ldg(weights + (step * Groups + group) * kWarpSize);
#pragma unroll
      for (int row = 0; row < kRowsInWarp; ++row) multiplyAdd(sums[row][group], matrices[row], now);
    }
  }
}

template <Activation Kind, int Groups>
__device__ void activateAll(Sums<Groups>& sums) {
#pragma unroll
  for (int i = 0; i < kRowsInWarp * Groups * 4; ++i) {
    float& sum = sums[i / (4 * Groups)][i / 4 % Groups][i % 4];
    sum = activate(Kind, sum);
  }
}

/// `output` is at the batch's first group.
template <int Groups>
__device__ void store(const Sums<Groups>& sums, unsigned* output, TensorShape shape, const Tile& tile) {
#pragma unroll
  for (int i = 0; i < 2 * kRowsInWarp; ++i) {
    const int row = i / 2;
    const int half = i % 2;
    const int x = tile.x(tile.column + 8 * half);
    const int y = tile.y(tile.firstRow + row);
    if (x >= shape.width || y >= shape.height) continue;
#pragma unroll
    for (int group = 0; group < Groups; ++group) {
      output[4 * ((group * shape.height + y) * shape.width + x) + tile.pair] =
          pack(sums[row][group][2 * half], sums[row][group][2 * half + 1]);
    }
  }
}

/// Neighbouring columns lie four lanes apart. The even one's lane pools their left half, and the odd one's the right.
template <int Groups>
__device__ void storeHalved(const Sums<Groups>& sums, const Layer& layer, int batch, unsigned* output,
                            TensorShape shape, const Tile& tile) {
  const bool odd = tile.column % 2 == 1;
  const int width = shape.width / 2;
  const int height = shape.height / 2;
  const int x = tile.x(tile.column + (odd ? 8 : 0)) / 2;
#pragma unroll
  for (int i = 0; i < Groups * kRowsInWarp / 2; ++i) {
    const int own = i / (kRowsInWarp / 2);
    const int row = i % (kRowsInWarp / 2) * 2;
    float pooled[2];
#pragma unroll
    for (int channel = 0; channel < 2; ++channel) {
      const float left = pool(layer.pooling, sums[row][own][channel], sums[row + 1][own][channel]);
      const float right = pool(layer.pooling, sums[row][own][channel + 2], sums[row + 1][own][channel + 2]);
      pooled[channel] = pool(layer.pooling, odd ? right : left, __shfl_xor_sync(kAllLanes, odd ? left : right, 4));
    }
    const int group = batch * Groups + own;
    const unsigned word = finishPooling(layer, 4 * group + tile.pair, pooled[0], pooled[1]);
    const int y = tile.y(tile.firstRow + row) / 2;
    if (x < width && y < height) output[4 * ((group * height + y) * width + x) + tile.pair] = word;
  }
}

/// A product's result is laid out as the next one's left side, so the channels never leave the registers.
template <int Groups>
__device__ void addToOutputs(Sums<2>& outputs, const Sums<Groups>& sums, const unsigned* weights, const Tile& tile) {
#pragma unroll
  for (int i = 0; i < 2 * Groups; ++i) {
    const unsigned own = __ldg(weights + i * kWarpSize + tile.lane);
#pragma unroll
    for (int row = 0; row < kRowsInWarp; ++row) {
      const float(&channels)[4] = sums[row][i / 2];
      multiplyAdd(outputs[row][i % 2], pack(channels[0], channels[1]), pack(channels[2], channels[3]), own);
    }
  }
}

/// The four lanes that share a column's outputs take a row each.
__device__ void list(const Sums<2>& outputs, const Listing& listing, TensorShape shape, const Tile& tile) {
#pragma unroll
  for (int half = 0; half < 2; ++half) {
    unsigned words[kOutputPairs] = {};
    float values[2 * kOutputPairs];
#pragma unroll
    for (int pair = 0; pair < kOutputPairs; ++pair) {
#pragma unroll
      for (int row = 0; row < kRowsInWarp; ++row) {
        const float(&own)[4] = outputs[row][pair / 4];
        const unsigned word = __shfl_sync(kAllLanes, pack(own[2 * half], own[2 * half + 1]), pair % 4, 4);
        if (row == tile.pair) words[pair] = word;
      }
      values[2 * pair] = unpack(words[pair]).x;
      values[2 * pair + 1] = unpack(words[pair]).y;
    }
    const int x = tile.x(tile.column + 8 * half);
    const int y = tile.y(tile.firstRow + tile.pair);
    if (x < shape.width && y < shape.height && logitOf(listing.head, values) >= listing.minLogit) {
      const unsigned key = static_cast<unsigned>(listing.firstPosition + y * shape.width + x) * kKeysPerPosition;
      const unsigned first = atomicAdd(listing.length, kOutputPairs);
#pragma unroll
      for (unsigned pair = 0; pair < kOutputPairs; ++pair) {
        if (first + pair < listing.capacity) listing.entries[first + pair] = {key + pair, words[pair]};
      }
    }
  }
}

template <int Groups, Ending End>
__global__ void __launch_bounds__(kThreads)
    layerKernel(Layer layer, const void* input, TensorShape shape, unsigned* output, Listing listing) {
  extern __shared__ uint4 inputs[];
  const Tile tile(layer.dilation);
  const int rows = kTileSide + layer.rows - 1;
  if (layer.readsPixels) {
    loadPixels(inputs, static_cast<const uint2*>(input), shape, tile, rows);
  } else {
    loadChannels(inputs, static_cast<const uint4*>(input), shape, tile, rows, kTileSide + layer.columns - 1);
  }
  __syncthreads();

  [[maybe_unused]] Sums<2> outputs;
  if constexpr (End == Ending::List) startFrom(outputs, listing.bias, tile);
  for (int batch = 0; batch < layer.batches; ++batch) {
    Sums<Groups> sums;
    startFrom(sums, layer.constants + batch * Groups * kChannelsPerGroup, tile);
    accumulate(sums, layer, batch, inputs, tile);
    if (layer.activation == Activation::Tanh) activateAll<Activation::Tanh>(sums);
    if (layer.activation == Activation::Relu) activateAll<Activation::Relu>(sums);
    if constexpr (End == Ending::Store)
      store(sums, output + 4 * batch * Groups * shape.height * shape.width, shape, tile);
    if constexpr (End == Ending::Halve) storeHalved(sums, layer, batch, output, shape, tile);
    if constexpr (End == Ending::List)
      addToOutputs(outputs, sums, listing.weights + 2 * batch * Groups * kWarpSize, tile);
  }
  if constexpr (End == Ending::List) list(outputs, listing, shape, tile);
}

/// A thread takes a pair of channels at one place.
__global__ void poolKernel(Layer layer, const unsigned* input, TensorShape shape, unsigned* output) {
  const int word = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  const int x = word / 4;
  const int y = static_cast<int>(blockIdx.y);
  const int group = static_cast<int>(blockIdx.z);
  if (x >= shape.width) return;
  const auto at = [&](int right, int down) {
    return 4 * ((group * shape.height + min(y + down, shape.height - 1)) * shape.width +
                min(x + right, shape.width - 1)) +
           word % 4;
  };
  const int apart = layer.dilation;
  const float2 a = unpack(input[at(0, 0)]), b = unpack(input[at(apart, 0)]);
  const float2 c = unpack(input[at(0, apart)]), d = unpack(input[at(apart, apart)]);
  const Pooling kind = layer.pooling;
  output[at(0, 0)] = finishPooling(layer, 4 * group + word % 4, pool(kind, pool(kind, a.x, b.x), pool(kind, c.x, d.x)),
                                   pool(kind, pool(kind, a.y, b.y), pool(kind, c.y, d.y)));
}

template <Ending End>
cudaError_t launch(const Layer& layer, const void* input, TensorShape shape, void* output, const Listing& listing,
                   cudaStream_t stream) {
  constexpr int kSharedWithoutAsking = 48 * 1024;
  constexpr int kMaxShared = 64 * 1024;
  const decltype(&layerKernel<1, End>) kernels[kMaxGroupsInBatch] = {layerKernel<1, End>, layerKernel<2, End>,
                                                                     layerKernel<3, End>, layerKernel<4, End>};
  const auto kernel = kernels[layer.groupsInBatch - 1];
  const int shared = shape.groups * (kTileSide + layer.rows - 1) * (kTileSide + layer.columns - 1) * sizeof(uint4);
  if (shared > kSharedWithoutAsking) {
    const cudaError_t status = cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, kMaxShared);
    if (status != cudaSuccess) return status;
  }
  const int span = kTileSide * layer.dilation;
  const dim3 blocks(divideUp(shape.width, span), divideUp(shape.height, span), layer.dilation * layer.dilation);
  kernel<<<blocks, kThreads, shared, stream>>>(layer, input, shape, static_cast<unsigned*>(output), listing);
  return cudaGetLastError();
}

}  // namespace

cudaError_t convolve(const Layer& layer, const void* input, TensorShape shape, void* output, cudaStream_t stream) {
  return launch<Ending::Store>(layer, input, shape, output, {}, stream);
}

cudaError_t convolveAndHalve(const Layer& layer, const void* input, TensorShape shape, void* output,
                             cudaStream_t stream) {
  return launch<Ending::Halve>(layer, input, shape, output, {}, stream);
}

cudaError_t convolveAndList(const Layer& layer, const void* input, TensorShape shape, const Listing& listing,
                            cudaStream_t stream) {
  return launch<Ending::List>(layer, input, shape, nullptr, listing, stream);
}

cudaError_t poolAllOffsets(const Layer& layer, const void* input, TensorShape shape, void* output,
                           cudaStream_t stream) {
  const dim3 blocks(divideUp(4 * shape.width, kThreads), shape.height, shape.groups);
  poolKernel<<<blocks, kThreads, 0, stream>>>(layer, static_cast<const unsigned*>(input), shape,
                                              static_cast<unsigned*>(output));
  return cudaGetLastError();
}

}  // namespace fragsight::cuda
