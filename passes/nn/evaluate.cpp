#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "engine/fail.hpp"
#include "passes/nn/graph.hpp"

namespace fragsight::nn {
namespace {

using Index = std::array<int, kMaxRank>;

/// Any index along an axis of length 1 means its one element.
std::size_t offsetIn(const Shape& shape, const Index& index) {
  std::size_t offset = 0;
  for (int axis = 0; axis < rankOf(shape); ++axis) offset = offset * shape[axis] + (shape[axis] == 1 ? 0 : index[axis]);
  return offset;
}

template <typename Visit>
void forEachIndex(const Shape& shape, Visit visit) {
  Index index{};
  for (int left = productOf(shape); left > 0; --left) {
    visit(index);
    for (int axis = rankOf(shape) - 1; axis >= 0 && ++index[axis] == shape[axis]; --axis) index[axis] = 0;
  }
}

class Evaluator {
 public:
  Evaluator(const Graph& graph, const Node& node) : graph_(graph), node_(node) {}

  [[nodiscard]] float at(const Index& index) const {
    if (const auto* own = node_.as<Elementwise>()) {
      const auto operand = [&](std::size_t i) { return i < node_.inputs.size() ? input(i, index) : 0; };
      return own->function->host(operand(0), operand(1), operand(2));
    }
    if (const auto* own = node_.as<View>()) return viewed(*own, index);
    if (const auto* own = node_.as<Concat>()) return joined(own->axis, index);
    if (const auto* own = node_.as<Resample>()) return resampled(own->axis, index);
    return taken(std::get<Take>(node_.operation).axis, index);
  }

  [[nodiscard]] std::vector<float> reduced(Reduce::Kind kind) const {
    std::vector<double> totals(productOf(node_.shape), identityOf(kind));
    const double count = volumeOf(shapeOf(0)) / volumeOf(node_.shape);
    forEachIndex(shapeOf(0), [&](const Index& index) {
      double& total = totals[offsetIn(node_.shape, index)];
      const double value = input(0, index);
      if (kind == Reduce::Kind::Sum) total += value;
      if (kind == Reduce::Kind::Mean) total += value / count;
      if (kind == Reduce::Kind::Product) total *= value;
      if (kind == Reduce::Kind::Max) total = std::max(total, value);
      if (kind == Reduce::Kind::Min) total = std::min(total, value);
    });
    return {totals.begin(), totals.end()};
  }

 private:
  [[nodiscard]] const Shape& shapeOf(std::size_t i) const { return graph_[node_.inputs[i]].shape; }
  [[nodiscard]] float input(std::size_t i, const Index& index) const {
    return (*graph_[node_.inputs[i]].as<Constant>()->values)[offsetIn(shapeOf(i), index)];
  }

  [[nodiscard]] float viewed(const View& view, const Index& index) const {
    Index inner{};
    for (std::size_t axis = 0; axis < view.axes.size(); ++axis) {
      const auto& [from, start, step, divisor] = view.axes[axis];
      inner[axis] = static_cast<int>((start + std::int64_t{step} * index[from]) / divisor);
      if (inner[axis] < 0 || inner[axis] >= shapeOf(0)[axis]) return view.fill.value_or(0);
    }
    return input(0, inner);
  }

  [[nodiscard]] float joined(int axis, Index index) const {
    std::size_t part = 0;
    while (index[axis] >= shapeOf(part)[axis]) index[axis] -= shapeOf(part++)[axis];
    return input(part, index);
  }

  [[nodiscard]] float resampled(int axis, Index index) const {
    const int row = index[axis];
    float sum = 0;
    for (int column = 0; column < shapeOf(1)[1]; column += 2) {
      index[axis] = static_cast<int>(input(1, {row, column}));
      sum += input(1, {row, column + 1}) * input(0, index);
    }
    return sum;
  }

  [[nodiscard]] float taken(int axis, Index index) const {
    const double wanted = input(1, index);
    const int length = shapeOf(0)[axis];
    const bool inside = wanted >= -length && wanted < length;
    if (!inside) fail(ErrorKind::Model, "the index {:g} lies outside an axis of {}", wanted, length);
    index[axis] = static_cast<int>(wanted < 0 ? std::floor(wanted) + length : wanted);
    return input(0, index);
  }

  const Graph& graph_;
  const Node& node_;
};

}  // namespace

float identityOf(Reduce::Kind kind) {
  if (kind == Reduce::Kind::Max) return -std::numeric_limits<float>::infinity();
  if (kind == Reduce::Kind::Min) return std::numeric_limits<float>::infinity();
  return kind == Reduce::Kind::Product ? 1 : 0;
}

std::vector<float> evaluate(const Graph& graph, const Node& node) {
  const Evaluator evaluator(graph, node);
  if (const auto* reduce = node.as<Reduce>()) return evaluator.reduced(reduce->kind);
  std::vector<float> values;
  values.reserve(productOf(node.shape));
  forEachIndex(node.shape, [&](const Index& index) { values.push_back(evaluator.at(index)); });
  return values;
}

}  // namespace fragsight::nn
