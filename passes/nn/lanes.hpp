#pragma once

#include "passes/nn/graph.hpp"

// Which axis of each tensor is best taken in groups, and which steps keep those groups whole.
namespace fragsight::nn {

/// The input's axis whose groups are those of a view or a reshape along `axis`, if there is one.
std::optional<int> sameGroups(const Graph& graph, const Node& node, int axis);

/// Whether each input of a concatenation starts at a whole group along `axis`.
bool joinsWholeGroups(const Graph& graph, const Node& node, int axis);

/// The node's best axis, given those of the nodes before it.
int laneFor(const Graph& graph, const Node& node, const std::vector<int>& lanes);

}  // namespace fragsight::nn
