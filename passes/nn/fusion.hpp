#pragma once

#include "passes/nn/graph.hpp"
#include "passes/nn/layout.hpp"

namespace fragsight::nn {

/// What the choice of layers and their shaders depend on.
struct Target {
  bool half = true;
  bool fuse = true;
  bool kernels = false;  ///< Whether layers are kernels over buffers, and not passes over textures.
  bool software = false;
  int cores = 1;
  bool fewRegisters = false;
};

/// One pass or kernel. It computes its root, and on the way every node between that and the stored tensors.
struct Layer {
  Id root;
  /// The convolution or reduction that the shader is built around. Only elementwise steps and `pool` follow it.
  Id anchor = kNone;
  Id pool = kNone;      ///< It pools each 2x2 of a tile.
  bool staged = false;  ///< Whether a work group first brings the convolution's input into shared memory.
};

struct Fusion {
  std::vector<std::optional<Layout>> layouts;  ///< Each stored node has one.
  std::vector<Layer> layers;                   ///< Each comes after those that it reads.
};

/// Requires a pruned graph.
Fusion fuse(const Graph& graph, const Target& target);

/// Whether the node is a convolution of each channel by itself, with a kernel that is short enough to unroll.
bool isDepthwise(const Graph& graph, const Node& node);

}  // namespace fragsight::nn
