#pragma once

#include "passes/nn/graph.hpp"

namespace fragsight::nn {

/// The graph with only the nodes that its outputs need.
Graph pruned(Graph graph);

/// The same, with scales, shifts and padding folded into convolutions, activations made single steps, and
/// convolutions of one input merged.
Graph simplified(Graph graph);

/// For each node, those that read it. An output has `kNone` among them.
std::vector<std::vector<Id>> readersIn(const Graph& graph);

}  // namespace fragsight::nn
