#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>

#include "passes/cnn/head.hpp"

namespace fragsight::cuda {

/// A warp works on at most this many groups of channels at once: a batch.
constexpr int kMaxGroupsInBatch = 4;
/// A block makes a square tile of this many places a side.
constexpr int kTileSide = 16;
constexpr int kWarpSize = 32;

/// On the device, channels go by group, then row, then column, and a group of a place is 16 bytes.
struct TensorShape {
  int width;
  int height;
  int groups;
};

/// A layer as a matrix product of places by terms and terms by channels. One step of it takes two terms.
struct Layer {
  int rows;
  int columns;
  int dilation;
  int steps;
  int batches;
  int groupsInBatch;
  bool readsPixels;
  Activation activation;
  Pooling pooling;
  const uint2* weights;    ///< By batch, step, group and lane, as the tensor cores take them; then a spare step.
  const int* termOffsets;  ///< In a tile's inputs, from a place to each term's group; then a spare step.
  const float* constants;  ///< Rows of bias, pooling gain and pooling bias.
};

/// The last layer, which is fused into the one before, and where the windows that it passes are listed.
struct Listing {
  const unsigned* weights;  ///< By the input's group, the output's two groups, and lane.
  const float* bias;
  Head head;
  float minLogit;
  int firstPosition;
  unsigned* length;
  uint2* entries;
  unsigned capacity;
};

/// Each returns the launch's status.
cudaError_t convolve(const Layer& layer, const void* input, TensorShape shape, void* output, cudaStream_t stream);
/// The same with the pooling's first offset fused in.
cudaError_t convolveAndHalve(const Layer& layer, const void* input, TensorShape shape, void* output,
                             cudaStream_t stream);
cudaError_t convolveAndList(const Layer& layer, const void* input, TensorShape shape, const Listing& listing,
                            cudaStream_t stream);
/// At all four offsets.
cudaError_t poolAllOffsets(const Layer& layer, const void* input, TensorShape shape, void* output, cudaStream_t stream);

}  // namespace fragsight::cuda
