#include "passes/nn/lanes.hpp"

#include <algorithm>

#include "passes/nn/layout.hpp"

namespace fragsight::nn {
namespace {

/// Where the input's grouped axis ends up.
int followLane(const Graph& graph, const Node& node, Id input, int lane) {
  if (const auto* view = node.as<View>()) return view->axes[lane].from;
  if (!node.is<Reshape>()) return lane;
  for (const AxisRun& run : runsBetween(graph[input].shape, node.shape)) {
    if (std::ranges::count(run.from, lane) > 0) return run.to.back();
  }
  return Layout::kFlat;
}

}  // namespace

std::optional<int> sameGroups(const Graph& graph, const Node& node, int axis) {
  const Shape& before = graph[node.inputs[0]].shape;
  if (const auto* view = node.as<View>()) {
    const auto found = std::ranges::find(view->axes, axis, &View::Axis::from);
    if (found == view->axes.end() || found->step != 1 || found->divisor != 1 || found->start % kLanes != 0) return {};
    const auto inner = static_cast<int>(found - view->axes.begin());
    const bool fillsPartOfGroup = found->start + node.shape[axis] > before[inner] && before[inner] % kLanes != 0;
    return fillsPartOfGroup ? std::nullopt : std::optional(inner);
  }
  for (const auto& [from, to] : runsBetween(before, node.shape)) {
    if (to.back() != axis) continue;
    const bool whole = before[from.back()] % kLanes == 0 && node.shape[axis] % kLanes == 0;
    if (whole || (from.size() == 1 && to.size() == 1)) return from.back();
  }
  return {};
}

bool joinsWholeGroups(const Graph& graph, const Node& node, int axis) {
  return node.as<Concat>()->axis != axis || std::all_of(node.inputs.begin(), node.inputs.end() - 1, [&](Id input) {
           return graph[input].shape[axis] % kLanes == 0;
         });
}

int laneFor(const Graph& graph, const Node& node, const std::vector<int>& lanes) {
  if (node.is<Conv, Pool, Source>()) return 1;
  if (node.shape.empty() || node.is<Input, Output>()) return Layout::kFlat;
  for (const Id input : node.inputs) {
    if (graph[input].is<Constant>() || lanes[input] == Layout::kFlat) continue;
    const int lane = followLane(graph, node, input, lanes[input]);
    if (lane != Layout::kFlat && node.shape[lane] > 1 && graph[input].shape[lanes[input]] > 1) return lane;
  }
  return static_cast<int>(std::ranges::max_element(node.shape) - node.shape.begin());
}

}  // namespace fragsight::nn
