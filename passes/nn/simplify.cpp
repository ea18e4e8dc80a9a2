#include "passes/nn/simplify.hpp"

#include <algorithm>
#include <cmath>

#include "engine/arithmetic.hpp"
#include "passes/nn/layout.hpp"

namespace fragsight::nn {
namespace {

bool applies(const Node& node, std::string_view function) {
  return node.is<Elementwise>() && node.as<Elementwise>()->function->name == function;
}

/// Exporters write SiLU and hard swish as a product of a value and its gate.
void joinGate(Graph& graph, Node& product) {
  if (!applies(product, "multiply")) return;
  for (const int side : {0, 1}) {
    const Node& gate = graph[product.inputs[side]];
    if (gate.inputs.empty() || gate.inputs[0] != product.inputs[1 - side]) continue;
    if (!applies(gate, "sigmoid") && !applies(gate, "hardSigmoid")) continue;
    product.operation = Elementwise{&functionNamed(applies(gate, "sigmoid") ? "silu" : "hardSwish")};
    product.inputs = gate.inputs;
    return;
  }
}

/// Turns a convolution's product or sum with a constant for each channel into a convolution.
void foldIntoWeights(Graph& graph, Node& node, const std::vector<std::vector<Id>>& readers) {
  const bool scales = applies(node, "multiply");
  if (!scales && !applies(node, "add")) return;
  const int side = graph[node.inputs[0]].is<Conv>() ? 0 : 1;
  const Node& source = graph[node.inputs[side]];
  const Values constant = graph.valuesOf(node.inputs[1 - side]);
  if (!source.is<Conv>() || !constant || readers[node.inputs[side]].size() > 1 || source.shape != node.shape) return;
  if (std::ssize(*constant) != graph[node.inputs[1 - side]].shape[1]) return;

  Conv conv = *source.as<Conv>();
  const auto constantOf = [&](std::size_t channel) { return (*constant)[channel % constant->size()]; };
  std::vector<float> bias = *conv.bias;
  for (std::size_t i = 0; i < bias.size(); ++i) bias[i] = scales ? bias[i] * constantOf(i) : bias[i] + constantOf(i);
  if (scales) {
    std::vector<float> weights = *conv.weights;
    const std::size_t terms = weights.size() / bias.size();
    for (std::size_t channel = 0; channel < bias.size(); ++channel) {
      for (float& weight : std::span(weights).subspan(channel * terms, terms)) weight *= constantOf(channel);
    }
    if (!std::ranges::all_of(weights, [](float weight) { return std::isfinite(weight); })) return;
    conv.weights = valuesFrom(std::move(weights));
  }
  conv.bias = valuesFrom(std::move(bias));
  node.inputs = source.inputs;
  node.operation = conv;
}

bool padsWithZeros(const Graph& graph, const Node& node) {
  const auto* view = node.as<View>();
  if (view == nullptr || view->fill != 0.0F || view->axes.size() != 4) return false;
  for (int axis = 0; axis < 4; ++axis) {
    const auto& [from, start, step, divisor] = view->axes[axis];
    const int after = node.shape[axis] + start - graph[node.inputs[0]].shape[axis];
    const bool grows = axis < 2 ? start == 0 && after == 0 : start <= 0 && after >= 0;
    if (from != axis || step != 1 || divisor != 1 || !grows) return false;
  }
  return volumeOf(graph[node.inputs[0]].shape) > 0;
}

void foldPadding(Graph& graph, Node& node) {
  auto* conv = std::get_if<Conv>(&node.operation);
  while (conv != nullptr && !conv->window.replicates && padsWithZeros(graph, graph[node.inputs[0]])) {
    const Node& padded = graph[node.inputs[0]];
    conv->window.padding -= cv::Point(padded.as<View>()->axes[3].start, padded.as<View>()->axes[2].start);
    node.inputs = padded.inputs;
  }
}

/// A convolution, and its activation if it has one.
struct Sibling {
  Id conv;
  Id end;
};

std::optional<Sibling> siblingAt(const Graph& graph, Id id, const std::vector<std::vector<Id>>& readers) {
  if (!graph[id].is<Conv>() || graph[id].as<Conv>()->groups != 1) return {};
  Sibling sibling{id, id};
  if (const Id next = readers[id][0]; readers[id].size() == 1 && next != kNone && graph[next].is<Elementwise>()) {
    const auto isScalar = [&](Id operand) { return graph.scalarOf(operand).has_value(); };
    const std::vector<Id>& operands = graph[next].inputs;
    if (graph[next].shape == graph[id].shape && std::all_of(operands.begin() + 1, operands.end(), isScalar))
      sibling.end = next;
  }
  // What follows would be fused with the convolution, which saves more.
  const auto fuses = [&](Id reader) { return reader == kNone || graph[reader].is<Elementwise, Pool>(); };
  if (readers[sibling.end].size() == 1 && fuses(readers[sibling.end][0])) return {};
  return sibling;
}

bool areAlike(const Graph& graph, const Sibling& first, const Sibling& second) {
  if (graph[first.conv].as<Conv>()->window != graph[second.conv].as<Conv>()->window ||
      graph[first.conv].size() != graph[second.conv].size())
    return false;
  const auto* one = graph[first.end].as<Elementwise>();
  const auto* other = graph[second.end].as<Elementwise>();
  if (one == nullptr || other == nullptr) return one == other;
  const auto scalar = [&](Id operand) { return graph.scalarOf(operand); };
  return one->function == other->function &&
         std::ranges::equal(graph[first.end].inputs, graph[second.end].inputs, {}, scalar, scalar);
}

/// Each sibling becomes a slice of one convolution, and starts at a whole group of its channels.
void merge(Graph& graph, const std::vector<Sibling>& siblings) {
  std::vector<float> weights;
  std::vector<float> bias;
  std::vector<int> starts;
  graph.naming.clear();
  for (const auto& [id, end] : siblings) {
    const Conv& conv = *graph[id].as<Conv>();
    starts.push_back(roundUp(static_cast<int>(bias.size()), kLanes));
    bias.resize(starts.back());
    weights.resize(bias.size() * (conv.weights->size() / conv.bias->size()));
    bias.insert(bias.end(), conv.bias->begin(), conv.bias->end());
    weights.insert(weights.end(), conv.weights->begin(), conv.weights->end());
    graph.naming.append(graph.naming.empty() ? "" : "+").append(graph[end].name);
  }
  const Node first = graph[siblings[0].conv];
  Id whole = graph.convolve(first.inputs[0], {first.as<Conv>()->window, 1, valuesFrom(weights), valuesFrom(bias)},
                            first.size());
  if (const Node activation = graph[siblings[0].end]; activation.is<Elementwise>()) {
    std::vector<Id> operands{whole};
    for (std::size_t i = 1; i < activation.inputs.size(); ++i)
      operands.push_back(graph.scalar(graph.scalarOf(activation.inputs[i]).value_or(0)));
    whole = graph.apply(activation.as<Elementwise>()->function->name, operands);
  }
  graph.name(whole, graph.naming);
  for (std::size_t i = 0; i < siblings.size(); ++i) {
    Node& slice = graph.nodes[siblings[i].end];
    slice.operation = View{{{0}, {1, starts[i]}, {2}, {3}}};
    slice.inputs = {whole};
  }
}

void mergeSiblings(Graph& graph) {
  const auto readers = readersIn(graph);
  for (const std::vector<Id>& candidates : readers) {
    std::vector<Sibling> left;
    for (const Id reader : candidates) {
      if (const auto sibling = reader == kNone ? std::nullopt : siblingAt(graph, reader, readers))
        left.push_back(*sibling);
    }
    while (!left.empty()) {
      const Sibling first = left.front();
      const auto others =
          std::ranges::stable_partition(left, [&](const Sibling& other) { return areAlike(graph, first, other); });
      if (others.begin() - left.begin() > 1) merge(graph, {left.begin(), others.begin()});
      left.erase(left.begin(), others.begin());
    }
  }
}

}  // namespace

std::vector<std::vector<Id>> readersIn(const Graph& graph) {
  std::vector<std::vector<Id>> readers(graph.size());
  for (Id id = 0; id < graph.size(); ++id) {
    for (const Id input : graph[id].inputs) {
      if (readers[input].empty() || readers[input].back() != id) readers[input].push_back(id);
    }
  }
  for (const Id output : graph.outputs) readers[output].push_back(kNone);
  return readers;
}

Graph pruned(Graph graph) {
  std::vector<Node> before = std::exchange(graph.nodes, {});
  std::vector<Id> moved(before.size(), kNone);
  for (std::vector<Id> pending(graph.outputs.rbegin(), graph.outputs.rend()); !pending.empty();) {
    const Id id = pending.back();
    Node& node = before[id];
    const auto missing = std::ranges::find_if(node.inputs, [&](Id input) { return moved[input] == kNone; });
    if (moved[id] == kNone && missing != node.inputs.end()) {
      pending.push_back(*missing);
      continue;
    }
    pending.pop_back();
    if (moved[id] != kNone) continue;
    for (Id& input : node.inputs) input = moved[input];
    moved[id] = graph.size();
    graph.nodes.push_back(std::exchange(node, {}));
  }
  for (Id& output : graph.outputs) output = moved[output];
  return graph;
}

Graph simplified(Graph graph) {
  graph = pruned(std::move(graph));
  const auto readers = readersIn(graph);
  for (Node& node : graph.nodes) {
    joinGate(graph, node);
    foldPadding(graph, node);
    foldIntoWeights(graph, node, readers);
  }
  graph = pruned(std::move(graph));
  mergeSiblings(graph);
  return pruned(std::move(graph));
}

}  // namespace fragsight::nn
