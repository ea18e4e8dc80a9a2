// Reductions, and what is made of them: normalisations and softmax.
#include <algorithm>
#include <cmath>

#include "passes/nn/onnx/operators.hpp"

namespace fragsight::nn::onnx {
namespace {

using Kind = Reduce::Kind;

Id withoutAxes(Call& call, Id reduced, const std::vector<int>& axes) {
  if (call.integer("keepdims", 1) != 0) return reduced;
  Shape shape;
  for (int axis = 0; axis < call.rank(); ++axis) {
    if (std::ranges::count(axes, axis) == 0) shape.push_back(call.shape()[axis]);
  }
  return call.graph.reshape(reduced, shape);
}

std::vector<int> reducedAxes(const Call& call) {
  const std::vector<int> axes = call.axes(call.integers("axes", 1));
  return axes.empty() && call.integer("noop_with_empty_axes", 0) == 0 ? axesFrom(0, call.rank()) : axes;
}

/// `before` and `after` are functions of each term and of the result.
Operator reduction(Kind kind, const char* before = nullptr, const char* after = nullptr) {
  const auto lower = [=](Call& call) {
    Graph& graph = call.graph;
    const std::vector<int> axes = reducedAxes(call);
    Id result = graph.reduce(before != nullptr ? graph.apply(before, {call.in(0)}) : call.in(0), axes, kind);
    if (after != nullptr) result = graph.apply(after, {result});
    if (graph[result].type == ElementType::Integer && (kind == Kind::Mean || after != nullptr))
      result = graph.apply("wholePart", {result});
    return withoutAxes(call, result, axes);
  };
  return {lower, 1};
}

/// The terms of a softmax, which cannot overflow.
struct Exponentials {
  Exponentials(Graph& graph, Id input, const std::vector<int>& axes)
      : largest(graph.reduce(input, axes, Kind::Max)),
        shifted(graph.apply("subtract", {input, largest})),
        terms(graph.apply("exp", {shifted})),
        sum(graph.reduce(terms, axes, Kind::Sum)) {}

  Id largest, shifted, terms, sum;
};

Id lowerLogSumExp(Call& call) {
  const std::vector<int> axes = reducedAxes(call);
  const Exponentials parts(call.graph, call.in(0), axes);
  return withoutAxes(call, call.graph.apply("add", {call.graph.apply("log", {parts.sum}), parts.largest}), axes);
}

Id lowerSoftmax(Call& call) {
  Graph& graph = call.graph;
  const int axis = call.axis(call.integer("axis", call.opset < 13 ? 1 : -1));
  const Exponentials parts(graph, call.in(0), axesFrom(axis, call.opset < 13 ? call.rank() : axis + 1));
  if (call.step.op == "Softmax") return graph.apply("divide", {parts.terms, parts.sum});
  return graph.apply("subtract", {parts.shifted, graph.apply("log", {parts.sum})});
}

/// It is the first or the last of the indices whose values equal the extreme.
Id lowerArgExtreme(Call& call) {
  Graph& graph = call.graph;
  const int axis = call.axis(call.integer("axis", 0));
  const int length = static_cast<int>(tableSize(call.shape()[axis]));
  const bool last = call.integer("select_last_index", 0) != 0;
  Shape along(call.rank(), 1);
  along[axis] = length;
  const Id extreme = graph.reduce(call.in(0), {axis}, call.step.op == "ArgMax" ? Kind::Max : Kind::Min);
  const Id found = graph.apply("equal", {call.in(0), extreme});
  const Id otherwise = graph.scalar(last ? 0 : static_cast<float>(length - 1));
  const Id indices = graph.apply("choose", {listOf(graph, axesFrom(0, length), along), otherwise, found});
  return withoutAxes(call, graph.reduce(indices, {axis}, last ? Kind::Max : Kind::Min), {axis});
}

/// A list as a tensor of that rank whose second axis it lies along.
Id alongChannels(Graph& graph, Id list, int rank) {
  require(rank >= 2, "its input has no channels");
  Shape shape(rank, 1);
  shape[1] = productOf(graph[list].shape);
  return graph.reshape(list, shape);
}

Id inverseDeviation(Call& call, Id variance) {
  Graph& graph = call.graph;
  return graph.apply("reciprocal",
                     {graph.apply("sqrt", {graph.apply("add", {variance, call.parameter("epsilon", 1e-5F)})})});
}

/// The mean and the inverse deviation become the call's further outputs.
Id standardised(Call& call, Id input, const std::vector<int>& axes) {
  Graph& graph = call.graph;
  const Id mean = graph.reduce(input, axes, Kind::Mean);
  // The difference is made twice, so that it is never stored.
  const auto centred = [&] { return graph.apply("subtract", {input, mean}); };
  const Id gain = inverseDeviation(call, graph.reduce(graph.apply("square", {centred()}), axes, Kind::Mean));
  call.furtherOutputs = {mean, gain};
  return graph.apply("multiply", {centred(), gain});
}

Id scaledByChannel(Graph& graph, Id input, Id scale, Id shift) {
  const int rank = graph[input].rank();
  const Id scaled = graph.apply("multiply", {input, alongChannels(graph, scale, rank)});
  return graph.apply("add", {scaled, alongChannels(graph, shift, rank)});
}

Id lowerBatchNormalization(Call& call) {
  Graph& graph = call.graph;
  const Id scale = graph.apply("multiply", {call.in(1), inverseDeviation(call, call.in(4))});
  const Id shift = graph.apply("subtract", {call.in(2), graph.apply("multiply", {call.in(3), scale})});
  return scaledByChannel(graph, call.in(0), scale, shift);
}

Id lowerInstanceNormalization(Call& call) {
  return scaledByChannel(call.graph, standardised(call, call.in(0), axesFrom(2, call.rank())), call.in(1), call.in(2));
}

Id lowerGroupNormalization(Call& call) {
  Graph& graph = call.graph;
  const Shape shape = call.shape();
  const int groups = call.integer("num_groups", 0);
  require(call.rank() >= 2 && groups >= 1, "it has no channels or no groups");
  const Id grouped = graph.reshape(call.in(0), {shape[0], groups, shape[1] / groups, productOf(shape, 2)});
  const Id plain = standardised(call, grouped, {2, 3});
  // Before opset 21 there is a scale for each group.
  if (productOf(call.shape(1)) != shape[1])
    return graph.reshape(scaledByChannel(graph, plain, call.in(1), call.in(2)), shape);
  return scaledByChannel(graph, graph.reshape(plain, shape), call.in(1), call.in(2));
}

Id lowerLayerNormalization(Call& call) {
  const Id plain = standardised(call, call.in(0), axesFrom(call.axis(call.integer("axis", -1)), call.rank()));
  const Id scaled = call.graph.apply("multiply", {plain, call.in(1)});
  return call.has(2) ? call.graph.apply("add", {scaled, call.in(2)}) : scaled;
}

Id lowerLpNormalization(Call& call) {
  Graph& graph = call.graph;
  const bool squares = call.integer("p", 2) == 2;
  const Id terms = graph.apply(squares ? "square" : "abs", {call.in(0)});
  Id norm = graph.reduce(terms, {call.axis(call.integer("axis", -1))}, Kind::Sum);
  if (squares) norm = graph.apply("sqrt", {norm});
  return graph.apply("divide", {call.in(0), graph.apply("max", {norm, graph.scalar(1e-30F)})});
}

Id lowerLrn(Call& call) {
  Graph& graph = call.graph;
  const int size = call.integer("size", 0);
  require(call.rank() >= 2 && size >= 1 && size <= 64, "it has no channels, or a size outside 1 to 64");
  Id sum = graph.scalar(0);
  for (int i = 0; i < size; ++i) {
    const Id neighbour = graph.slice(call.in(0), {1, i - (size - 1) / 2}, call.shape()[1], 0);
    sum = graph.apply("add", {sum, graph.apply("square", {neighbour})});
  }
  const Id scaled = graph.apply("multiply", {sum, graph.scalar(call.real("alpha", 1e-4F) / static_cast<float>(size))});
  const Id base = graph.apply("add", {scaled, call.parameter("bias", 1)});
  return graph.apply("divide", {call.in(0), graph.apply("power", {base, call.parameter("beta", 0.75F)})});
}

Operator globalPool(Kind kind) {
  return {[=](Call& call) { return call.graph.reduce(call.in(0), axesFrom(2, call.rank()), kind); }};
}

}  // namespace

void addReductions(Operators& operators) {
  operators.insert({
      {"ArgMax", {lowerArgExtreme}},
      {"ArgMin", {lowerArgExtreme}},
      {"BatchNormalization", {lowerBatchNormalization}},
      {"GlobalAveragePool", globalPool(Kind::Mean)},
      {"GlobalMaxPool", globalPool(Kind::Max)},
      {"GroupNormalization", {lowerGroupNormalization}},
      {"InstanceNormalization", {lowerInstanceNormalization}},
      {"LayerNormalization", {lowerLayerNormalization}},
      {"LogSoftmax", {lowerSoftmax}},
      {"LpNormalization", {lowerLpNormalization}},
      {"LRN", {lowerLrn}},
      {"ReduceL1", reduction(Kind::Sum, "abs")},
      {"ReduceL2", reduction(Kind::Sum, "square", "sqrt")},
      {"ReduceLogSum", reduction(Kind::Sum, nullptr, "log")},
      {"ReduceLogSumExp", {lowerLogSumExp, 1}},
      {"ReduceMax", reduction(Kind::Max)},
      {"ReduceMean", reduction(Kind::Mean)},
      {"ReduceMin", reduction(Kind::Min)},
      {"ReduceProd", reduction(Kind::Product)},
      {"ReduceSum", reduction(Kind::Sum)},
      {"ReduceSumSquare", reduction(Kind::Sum, "square")},
      {"Softmax", {lowerSoftmax}},
  });
}

}  // namespace fragsight::nn::onnx
