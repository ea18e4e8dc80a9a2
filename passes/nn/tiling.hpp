#pragma once

namespace fragsight::nn {

/// A convolution as the matrix product of shaders/nn/convolve_kernel.glsl.
struct Product {
  double pixels;
  int groups;  ///< These are the output's groups of channels.
  int terms;
  int fetches;  ///< It takes so many to stage one term of one pixel.
};

/// How a work group of that kernel is shaped.
struct Tiling {
  int across;  ///< So many threads lie side by side along the pixels.
  int depth;   ///< Each of them has so many pixels.
  int slices;  ///< So many threads share a sum.
  int groups;
  int chunk;  ///< So many terms are staged at a time.

  [[nodiscard]] int width() const { return across * depth; }
  [[nodiscard]] int threads() const { return across * slices * groups; }
};

/// The tiling that a rough model of a GPU with so many multiprocessors finds fastest. It asks for no more threads and
/// shared memory than every device has.
Tiling tilingFor(Product product, int cores, bool fewRegisters);

}  // namespace fragsight::nn
