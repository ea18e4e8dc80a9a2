// Operators that pick, join or repeat parts of tensors.
#include <algorithm>
#include <cmath>

#include "engine/arithmetic.hpp"
#include "passes/nn/onnx/operators.hpp"

namespace fragsight::nn::onnx {
namespace {

/// Indices are floats, which hold whole numbers up to this.
constexpr int kMaxExact = 1 << 24;

/// The tensor at so many indices along the axis, which `indexOf` gives.
template <typename IndexOf>
Id picked(Graph& graph, Id input, int axis, double count, IndexOf indexOf) {
  std::vector<float> table(tableSize(2 * count), 1);
  for (std::size_t i = 0; i < table.size(); i += 2) table[i] = static_cast<float>(indexOf(static_cast<int>(i / 2)));
  return graph.resample(input, axis, 1, std::move(table));
}

int wrapped(int index, int period) { return (index % period + period) % period; }

/// The index that Pad repeats at a place outside an axis.
int repeatedIndex(const std::string& mode, int index, int length) {
  if (mode == "edge" || length == 1) return std::clamp(index, 0, length - 1);
  if (mode == "wrap") return wrapped(index, length);
  return length - 1 - std::abs(wrapped(index, 2 * length - 2) - (length - 1));
}

Id lowerConcat(Call& call) {
  std::vector<Id> inputs{call.in(0)};
  for (std::size_t i = 1; i < call.inputs.size(); ++i) inputs.push_back(call.in(i));
  return call.graph.concat(inputs, call.axis(call.integer("axis", 0)));
}

Id lowerSplit(Call& call) {
  const int axis = call.axis(call.integer("axis", 0));
  const int length = call.shape()[axis];
  const auto parts = static_cast<int>(call.step.outputs.size());
  require(parts > 0, "it has no outputs");
  std::vector<int> lengths = call.integers("split", 1);
  for (int left = length; std::ssize(lengths) < parts; left -= lengths.back())
    lengths.push_back(std::min(divideUp(length, parts), left));
  std::vector<Id>& slices = call.furtherOutputs;
  int start = 0;
  for (const int part : lengths) {
    slices.push_back(call.graph.slice(call.in(0), {axis, start}, part));
    start += part;
  }
  require(start == length && std::ssize(lengths) == parts, "its parts do not make up the axis");
  const Id first = slices.front();
  slices.erase(slices.begin());
  return first;
}

Id lowerSlice(Call& call) {
  const std::vector<int> starts = call.integers("starts", 1);
  const std::vector<int> ends = call.integers("ends", 2);
  std::vector<int> axes = call.integers("axes", 3);
  std::vector<int> steps = call.integers("steps", 4);
  axes = call.axes(axes.empty() ? axesFrom(0, rankOf(starts)) : axes);
  if (steps.empty()) steps.assign(starts.size(), 1);
  require(ends.size() == starts.size() && axes.size() == starts.size() && steps.size() == starts.size(),
          "its lists differ in length");
  Id result = call.in(0);
  for (std::size_t i = 0; i < axes.size(); ++i) {
    const int length = call.shape()[axes[i]];
    const int step = steps[i];
    require(step != 0, "its step is 0");
    const auto within = [&](int index, int lowest) {
      return std::max(std::min(index < 0 ? index + length : index, step > 0 ? length : length - 1), lowest);
    };
    const int start = within(starts[i], 0);
    const double count = std::ceil(1.0 * (within(ends[i], step > 0 ? 0 : -1) - start) / step);
    result = call.graph.slice(result, {axes[i], start, step}, length == 0 ? 0 : lengthOf(std::max(count, 0.0)));
  }
  return result;
}

Id lowerPad(Call& call) {
  const std::vector<int> pads = call.integers("pads", 1);
  const std::vector<int> axes = call.has(3) ? call.axes(call.integers("", 3)) : axesFrom(0, call.rank());
  require(pads.size() == 2 * axes.size(), "it does not have two pads for each axis");
  const std::vector<double> value = call.reals("value", 2);
  const std::string mode = call.text("mode", "constant");
  require(mode == "constant" || mode == "edge" || mode == "reflect" || mode == "wrap", "its mode is unknown");
  Id result = call.in(0);
  for (std::size_t i = 0; i < axes.size(); ++i) {
    const int length = call.shape()[axes[i]];
    const int before = pads[i];
    const int after = pads[i + axes.size()];
    const int count = lengthOf(0.0 + length + before + after);
    if (mode == "constant" || std::max(before, after) <= 0) {
      result = call.graph.slice(result, {axes[i], -before}, count, value.empty() ? 0 : static_cast<float>(value[0]));
      continue;
    }
    // A negative pad crops first, and only what is left is repeated.
    const int first = std::max(-before, 0);
    const int kept = length - first + std::min(after, 0);
    require(kept > 0 && length <= kMaxExact, "it has nothing to repeat, or too long an axis");
    result = picked(call.graph, result, axes[i], count,
                    [&](int place) { return first + repeatedIndex(mode, place - std::max(before, 0), kept); });
  }
  return result;
}

Id lowerTile(Call& call) {
  const std::vector<int> repeats = call.integers("", 1);
  require(rankOf(repeats) == call.rank(), "it does not have a count for each axis");
  Id result = call.in(0);
  for (int axis = 0; axis < call.rank(); ++axis) {
    const int length = call.shape()[axis];
    if (repeats[axis] != 1)
      result = picked(call.graph, result, axis, 1.0 * length * repeats[axis], [&](int i) { return i % length; });
  }
  return result;
}

Id lowerGather(Call& call) {
  Graph& graph = call.graph;
  const int axis = call.axis(call.integer("axis", 0));
  const Shape indices = call.shape(1);
  Shape shape = call.shape();
  const int length = std::exchange(shape[axis], productOf(indices));
  Id result = kNone;
  if (const Values known = graph.valuesOf(call.in(1))) {
    result = picked(graph, call.in(0), axis, shape[axis], [&](int i) {
      const int index = saturated((*known)[i]);
      return index < 0 ? index + length : index;
    });
  } else {
    Shape aligned(shape.size(), 1);
    aligned[axis] = shape[axis];
    result = graph.take(call.in(0), graph.reshape(call.in(1), aligned), axis, shape);
  }
  shape.insert(shape.erase(shape.begin() + axis), indices.begin(), indices.end());
  return graph.reshape(result, shape);
}

Id lowerGatherElements(Call& call) {
  return call.graph.take(call.in(0), call.in(1), call.axis(call.integer("axis", 0)), call.shape(1));
}

/// Each tuple of indices becomes one index into the data's flattened axes.
Id lowerGatherNd(Call& call) {
  Graph& graph = call.graph;
  const Shape data = call.shape(0);
  Shape shape = call.shape(1);
  const int outer = call.integer("batch_dims", 0);
  require(outer >= 0 && outer < rankOf(shape) && shape.back() >= 1 && shape.back() <= rankOf(data) - outer,
          "its indices do not suit its data");
  const int last = outer + shape.back();
  require(productOf(data, outer, last) <= kMaxExact, "it chooses among over 16,777,216 places");
  std::vector<int> strides;
  for (int axis = outer; axis < last; ++axis) strides.push_back(productOf(data, axis + 1, last));
  const int batches = productOf(data, 0, outer);
  const int tuples = productOf(shape, outer, rankOf(shape) - 1);
  const Id given = graph.reshape(call.in(1), {batches, tuples, shape.back()});
  const Id places = graph.apply("modulo", {given, listOf(graph, {data.begin() + outer, data.begin() + last})});
  const Id flat = graph.reduce(graph.apply("multiply", {places, listOf(graph, strides)}), {2}, Reduce::Kind::Sum);
  const Id rows = graph.reshape(call.in(0), {batches, productOf(data, outer, last), productOf(data, last)});
  shape.pop_back();
  shape.insert(shape.end(), data.begin() + last, data.end());
  return graph.reshape(graph.take(rows, flat, 1, {batches, tuples, productOf(data, last)}), shape);
}

}  // namespace

void addIndexing(Operators& operators) {
  operators.insert({
      {"Concat", {lowerConcat}},
      {"Gather", {lowerGather}},
      {"GatherElements", {lowerGatherElements}},
      {"GatherND", {lowerGatherNd}},
      {"Pad", {lowerPad, 1}},
      {"Slice", {lowerSlice, 1}},
      {"Split", {lowerSplit, 1}},
      {"Tile", {lowerTile, 1}},
  });
}

}  // namespace fragsight::nn::onnx
