#include "passes/nn/graph.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "engine/arithmetic.hpp"
#include "engine/fail.hpp"

namespace fragsight::nn {
namespace {

/// llvmpipe ends a shader's loops after about 65,535 turns in all, and a GPU is slow at long ones.
constexpr int kMaxReduced = 4096;
constexpr int kMaxTerms = 25'000;
/// Each input takes one of a shader's eight bindings.
constexpr std::size_t kMaxJoined = 4;

View plainView(int rank) {
  View view;
  for (int axis = 0; axis < rank; ++axis) view.axes.push_back({axis});
  return view;
}

/// The rule that single taps follow, if there is a simple one.
std::optional<View::Axis> ruleOf(int axis, const std::vector<float>& table) {
  const auto count = static_cast<int>(table.size() / 2);
  const auto indexAt = [&](std::size_t i) { return static_cast<int>(table[2 * i]); };
  int repeats = 1;
  while (repeats < count && indexAt(repeats) == indexAt(0)) ++repeats;
  View::Axis rule{axis, indexAt(0), count > 1 ? indexAt(1) - indexAt(0) : 1};
  if (repeats > 1) rule = {axis, 0, 1, repeats};
  for (int i = 0; i < count; ++i) {
    if (table[2 * i + 1] != 1 || indexAt(i) != (rule.start + std::int64_t{rule.step} * i) / rule.divisor) return {};
  }
  return rule;
}

}  // namespace

Shape Graph::wholeShapeOf(Id id) const {
  Shape shape = shapeOf(id);
  if (batch > 1 && shape.empty()) shape = {1};
  if (batch > 1) shape[0] *= batch;
  return shape;
}

Values Graph::valuesOf(Id id) const {
  const auto* own = nodes[id].as<Constant>();
  return own != nullptr ? own->values : nullptr;
}

std::optional<float> Graph::scalarOf(Id id) const {
  const Values values = valuesOf(id);
  if (!values || values->empty() || std::ranges::adjacent_find(*values, std::not_equal_to()) != values->end())
    return {};
  return values->front();
}

Id Graph::add(Node node) {
  if (size() == kMaxNodes) fail(ErrorKind::Model, "the graph has over {} steps", kMaxNodes);
  if (node.rank() > kMaxRank)
    fail(ErrorKind::Model, "a tensor has {} axes, and the limit is {}", node.rank(), kMaxRank);
  for (const int length : node.shape) lengthOf(length);
  const double volume = volumeOf(node.shape);
  // The terms of a matrix product are never stored.
  if (!node.is<Elementwise>()) lengthOf(volume * (node.is<Constant>() ? 1 : batch));
  const bool folds = !node.is<Input, Source, Constant, Conv, Pool, Output>() &&
                     std::ranges::all_of(node.inputs, [this](Id input) { return nodes[input].is<Constant>(); });
  if (volume == 0 && !node.is<Output>()) {
    node = {Constant{valuesFrom({})}, {}, node.shape, node.type};
  } else if (folds) {
    const bool shares = node.is<Reshape>();
    if (!shares) foldedValues_ += std::max(volume, volumeOf(nodes[node.inputs[0]].shape));
    if (node.is<Resample>()) foldedValues_ += volume * nodes[node.inputs[1]].shape[1] / 2;
    if (foldedValues_ > kMaxFoldedValues)
      fail(ErrorKind::Model, "its constants would take over {:g} million values to work out", kMaxFoldedValues / 1e6);
    node = {Constant{shares ? valuesOf(node.inputs[0]) : valuesFrom(evaluate(*this, node))}, {}, node.shape, node.type};
  }
  if (node.name.empty()) node.name = naming;
  nodes.push_back(std::move(node));
  return size() - 1;
}

Id Graph::name(Id id, const std::string& name) {
  if (!nodes[id].named) nodes[id].name = name;
  nodes[id].named = true;
  return id;
}

Id Graph::constant(Shape shape, Values values, ElementType type) {
  if (volumeOf(shape) != static_cast<double>(values->size()))
    fail(ErrorKind::Model, "a tensor of {} has {} values", textOf(shape), values->size());
  return add({Constant{std::move(values)}, {}, std::move(shape), type});
}

Id Graph::apply(std::string_view function, std::vector<Id> operands, std::optional<ElementType> type) {
  Shape shape;
  for (const Id operand : operands) shape = broadcast(shape, nodes[operand].shape);
  const ElementType own = type.value_or(nodes[operands[0]].type);
  for (Id& operand : operands) {
    Shape aligned = shapeOf(operand);
    aligned.insert(aligned.begin(), shape.size() - aligned.size(), 1);
    operand = reshape(operand, aligned);
  }
  return add({Elementwise{&functionNamed(function)}, std::move(operands), shape, own});
}

Id Graph::reshape(Id input, Shape shape) {
  if (volumeOf(shape) != volumeOf(nodes[input].shape))
    fail(ErrorKind::Model, "a tensor of {} cannot become {}", textOf(nodes[input].shape), textOf(shape));
  if (shape == nodes[input].shape) return input;
  // A reshape may also be a cast.
  if (nodes[input].is<Reshape>() && nodes[input].type == nodes[nodes[input].inputs[0]].type)
    return reshape(nodes[input].inputs[0], std::move(shape));
  return add({Reshape{}, {input}, std::move(shape), nodes[input].type});
}

Id Graph::transpose(Id input, const std::vector<int>& order) {
  std::vector<int> plain(nodes[input].shape.size());
  std::iota(plain.begin(), plain.end(), 0);
  if (!std::ranges::is_permutation(order, plain)) fail(ErrorKind::Model, "its order does not name each axis once");
  if (order == plain) return input;
  View view = plainView(rankOf(order));
  Shape shape;
  for (const int axis : order) {
    view.axes[axis].from = rankOf(shape);
    shape.push_back(nodes[input].shape[axis]);
  }
  return add({view, {input}, shape, nodes[input].type});
}

Id Graph::expand(Id input, const Shape& shape) {
  const Shape whole = broadcast(nodes[input].shape, shape);
  if (volumeOf(whole) == volumeOf(nodes[input].shape)) return reshape(input, whole);
  View view = plainView(nodes[input].rank());
  for (View::Axis& axis : view.axes) {
    axis.step = nodes[input].shape[axis.from] == 1 ? 0 : 1;
    axis.from += rankOf(whole) - nodes[input].rank();
  }
  return add({view, {input}, whole, nodes[input].type});
}

Id Graph::slice(Id input, View::Axis place, int count, std::optional<float> fill) {
  Shape shape = shapeOf(input);
  const int length = shape[place.from];
  if (count == length && place.start == 0 && place.step == 1 && place.divisor == 1) return input;
  const double last = (place.start + (count - 1.0) * place.step) / place.divisor;
  lengthOf(std::abs(last) * place.divisor);
  const double first = 1.0 * place.start / place.divisor;
  const bool inside = count == 0 || (std::min(first, last) >= 0 && std::max(first, last) < length);
  if (!inside && !fill) fail(ErrorKind::Model, "it reaches outside an axis of {}", length);
  View view = plainView(rankOf(shape));
  view.axes[place.from] = place;
  if (!inside) view.fill = fill;
  shape[place.from] = count;
  return add({view, {input}, shape, nodes[input].type});
}

Id Graph::concat(std::vector<Id> inputs, int axis) {
  Shape shape = shapeOf(inputs[0]);
  const ElementType type = nodes[inputs[0]].type;
  double length = 0;
  for (const Id input : inputs) {
    Shape other = shapeOf(input);
    if (other.size() == shape.size()) length += std::exchange(other[axis], shape[axis]);
    if (other != shape)
      fail(ErrorKind::Model, "tensors of {} and {} cannot be joined", textOf(shape), textOf(nodes[input].shape));
  }
  std::erase_if(inputs, [&](Id input) { return nodes[input].shape[axis] == 0; });
  if (inputs.size() == 1) return inputs[0];
  if (inputs.size() > kMaxJoined) {
    std::vector<Id> parts;
    for (auto first = inputs.begin(); first != inputs.end();) {
      const auto last = std::ranges::next(first, kMaxJoined, inputs.end());
      parts.push_back(concat({std::exchange(first, last), last}, axis));
    }
    return concat(parts, axis);
  }
  shape[axis] = lengthOf(length);
  return add({Concat{axis}, std::move(inputs), shape, type});
}

Id Graph::resample(Id input, int axis, int taps, std::vector<float> table) {
  Shape shape = shapeOf(input);
  for (std::size_t i = 0; i < table.size(); i += 2) {
    const bool inside = table[i] >= 0 && static_cast<double>(table[i]) < shape[axis];
    if (!inside) fail(ErrorKind::Model, "the index {:g} lies outside an axis of {}", table[i], shape[axis]);
  }
  shape[axis] = static_cast<int>(table.size() / 2 / taps);
  if (const auto rule = taps == 1 && !table.empty() ? ruleOf(axis, table) : std::nullopt)
    return slice(input, *rule, shape[axis]);
  const Id rows = constant({shape[axis], 2 * taps}, valuesFrom(std::move(table)));
  return add({Resample{axis}, {input, rows}, shape, nodes[input].type});
}

Id Graph::take(Id input, Id indices, int axis, Shape shape) {
  const Shape& data = nodes[input].shape;
  bool suits = data.size() == shape.size() && data[axis] > 0;
  for (int other = 0; suits && other < rankOf(shape); ++other) suits = other == axis || shape[other] <= data[other];
  if (!suits) fail(ErrorKind::Model, "indices of {} do not suit data of {}", textOf(shape), textOf(data));
  return add({Take{axis}, {input, indices}, std::move(shape), nodes[input].type});
}

Id Graph::reduceLongAxis(Id input, int axis, Reduce::Kind kind) {
  constexpr int kPart = 256;
  Shape shape = shapeOf(input);
  const int length = std::exchange(shape[axis], 1);
  const Reduce::Kind partial = kind == Reduce::Kind::Mean ? Reduce::Kind::Sum : kind;
  Shape parts = shape;
  parts[axis] = divideUp(length, kPart);
  parts.insert(parts.begin() + axis + 1, kPart);
  const Id padded = reshape(slice(input, {axis}, roundUp(length, kPart), identityOf(kind)), parts);
  const Id total = reshape(reduce(reduce(padded, {axis + 1}, partial), {axis}, partial), shape);
  return kind == partial ? total : apply("divide", {total, scalar(static_cast<float>(length))});
}

Id Graph::reduce(Id input, const std::vector<int>& axes, Reduce::Kind kind) {
  const Shape before = shapeOf(input);
  Shape shape = before;
  for (const int axis : axes) shape[axis] = 1;
  if (shape == before) return input;
  if (nodes[input].is<Constant>() || volumeOf(before) <= kMaxReduced * volumeOf(shape))
    return add({Reduce{kind}, {input}, shape, nodes[input].type});
  const int longest = std::ranges::max(axes, {}, [&](int axis) { return before[axis]; });
  return reduce(before[longest] > kMaxReduced ? reduceLongAxis(input, longest, kind) : reduce(input, {longest}, kind),
                axes, kind);
}

void Graph::checkWindow(Id input, const Window& window, cv::Size size) const {
  if (size.empty() || volumeOf(nodes[input].shape) == 0)
    fail(ErrorKind::Model, "its input of {} is too small for its kernel", textOf(nodes[input].shape));
  if (1.0 * window.kernel.width * window.kernel.height > kMaxTerms / 2.0)
    fail(ErrorKind::Model, "its kernel has over {} taps", kMaxTerms / 2);
}

Id Graph::convolve(Id input, Conv conv, cv::Size size) {
  checkWindow(input, conv.window, size);
  const Shape before = shapeOf(input);
  const auto channels = static_cast<int>(conv.bias->size());
  const double terms = 1.0 * conv.window.kernel.area() * before[1] / conv.groups;
  if (channels == 0 || before[1] % conv.groups != 0 || channels % conv.groups != 0 ||
      terms * channels != static_cast<double>(conv.weights->size()))
    fail(ErrorKind::Model, "its weights do not suit an input of {}", textOf(before));
  if (terms > 4 * kMaxTerms) fail(ErrorKind::Model, "each of its sums has over {} terms", 4 * kMaxTerms);
  if (!std::ranges::all_of(*conv.weights, [](float weight) { return std::isfinite(weight); }))
    fail(ErrorKind::Model, "some of its weights are not finite");
  return add({std::move(conv), {input}, {before[0], channels, size.height, size.width}});
}

Id Graph::pool(Id input, const Pool& pool, cv::Size size) {
  checkWindow(input, pool.window, size);
  const Node& before = nodes[input];
  const Window& window = pool.window;
  const bool whole = window.kernel == before.size() && window.padding == cv::Point() && window.dilation.area() == 1;
  if (whole && size == cv::Size(1, 1)) return reduce(input, {2, 3}, pool.max ? Reduce::Kind::Max : Reduce::Kind::Mean);
  // Windows that overlap much are quicker along the rows and then down the columns.
  if (std::min(window.kernel.width - window.stride.width, window.kernel.height - window.stride.height) >= 4) {
    const auto [width, height] = before.size();
    const Window across{{window.kernel.width, 1}, {window.stride.width, 1}, window.dilation, {window.padding.x, 0}};
    const Window down{{1, window.kernel.height}, {1, window.stride.height}, window.dilation, {0, window.padding.y}};
    const cv::Rect& area = pool.counted;
    const Id rows = this->pool(input, {across, pool.max, {area.x, 0, area.width, height}}, {size.width, height});
    return this->pool(rows, {down, pool.max, {0, area.y, size.width, area.height}}, size);
  }
  return add({pool, {input}, {before.shape[0], before.shape[1], size.height, size.width}, before.type});
}

}  // namespace fragsight::nn
