// Operators that make constants, or give the same values another shape or order.
#include <algorithm>
#include <cmath>

#include "engine/fail.hpp"
#include "passes/nn/onnx/operators.hpp"

namespace fragsight::nn::onnx {
namespace {

Id constantOf(Graph& graph, const StoredTensor& tensor) {
  require(tensor.values != nullptr, "its value is not a number of a known type");
  return graph.constant(tensor.shape, tensor.values, tensor.type);
}

Id lowerConstant(Call& call) {
  require(call.step.attributes.size() == 1, "it does not have one value");
  const auto& [name, attribute] = *call.step.attributes.begin();
  if (attribute.tensor) return constantOf(call.graph, *attribute.tensor);
  require(name.starts_with("value_float") || name.starts_with("value_int"), "its value is not a number");
  std::vector<float> values(attribute.numbers.begin(), attribute.numbers.end());
  if (!name.ends_with('s')) values.resize(1);
  const Shape shape = name.ends_with('s') ? Shape{static_cast<int>(values.size())} : Shape();
  return call.graph.constant(shape, valuesFrom(values),
                             name.starts_with("value_int") ? ElementType::Integer : ElementType::Float);
}

Id lowerConstantOfShape(Call& call) {
  const Attribute* value = call.step.attribute("value");
  const Id one = value != nullptr && value->tensor ? constantOf(call.graph, *value->tensor) : call.graph.scalar(0);
  return call.graph.expand(call.graph.reshape(one, {}), call.integers("", 0));
}

Id lowerRange(Call& call) {
  std::array<double, 3> bounds{};
  for (std::size_t i = 0; i < bounds.size(); ++i) {
    require(call.values(i)->size() == 1, "its bounds are not single numbers");
    bounds.at(i) = call.values(i)->front();
  }
  const auto [start, limit, delta] = bounds;
  std::vector<float> values(tableSize(std::max(std::ceil((limit - start) / delta), 0.0)));
  for (double i = 0; float& value : values) value = static_cast<float>(start + delta * i++);
  const Shape shape{static_cast<int>(values.size())};
  return call.graph.constant(shape, valuesFrom(std::move(values)), call.graph[call.in(0)].type);
}

Id lowerShape(Call& call) {
  const Shape shape = call.shape();
  const auto bound = [&](const char* name, int standard) {
    const int given = call.integer(name, standard);
    return std::clamp(given < 0 ? given + call.rank() : given, 0, call.rank());
  };
  const int start = bound("start", 0);
  return listOf(call.graph, {shape.begin() + start, shape.begin() + std::max(start, bound("end", call.rank()))});
}

Id lowerReshape(Call& call) {
  const Shape before = call.shape();
  require(call.has(1), "it lacks its shape");
  Shape shape = call.integers("", 1);
  for (std::size_t axis = 0; axis < std::min(shape.size(), before.size()); ++axis) {
    if (shape[axis] == 0 && call.integer("allowzero", 0) == 0) shape[axis] = before[axis];
  }
  if (const auto free = std::ranges::find(shape, -1); free != shape.end()) {
    const double length = volumeOf(before) / -volumeOf(shape);
    if (length != std::floor(length))
      fail(ErrorKind::Model, "a tensor of {} cannot become {}", textOf(before), textOf(shape));
    *free = lengthOf(length);
  }
  return call.graph.reshape(call.in(0), shape);
}

Id lowerFlatten(Call& call) {
  const int given = call.integer("axis", 1);
  const int axis = given == call.rank() ? given : call.axis(given);
  return call.graph.reshape(call.in(0), {productOf(call.shape(), 0, axis), productOf(call.shape(), axis)});
}

Id lowerSqueeze(Call& call) {
  const std::vector<int> axes = call.axes(call.integers("axes", 1));
  Shape shape;
  for (int axis = 0; const int length : call.shape()) {
    if (axes.empty() ? length != 1 : std::ranges::count(axes, axis++) == 0) shape.push_back(length);
  }
  return call.graph.reshape(call.in(0), shape);
}

Id lowerUnsqueeze(Call& call) {
  const std::vector<int> given = call.integers("axes", 1);
  require(given.size() <= kMaxRank, "it adds too many axes");
  std::vector<int> axes = call.axes(given, call.rank() + rankOf(given));
  std::ranges::sort(axes);
  Shape shape = call.shape();
  for (const int axis : axes) shape.insert(shape.begin() + axis, 1);
  return call.graph.reshape(call.in(0), shape);
}

Id lowerTranspose(Call& call) {
  std::vector<int> order = axesFrom(0, call.rank());
  std::ranges::reverse(order);
  return call.graph.transpose(call.in(0),
                              call.step.attribute("perm") != nullptr ? call.axes(call.integers("perm")) : order);
}

int blockSize(const Call& call) {
  const int side = call.integer("blocksize", 0);
  require(call.rank() == 4 && side >= 1 && side <= 1024, "it needs images, and a block size from 1 to 1,024");
  return side;
}

Id lowerDepthToSpace(Call& call) {
  const int side = blockSize(call);
  const Shape s = call.shape();
  const int channels = s[1] / side / side;
  Graph& graph = call.graph;
  const Id blocks =
      call.text("mode", "DCR") == "DCR"
          ? graph.transpose(graph.reshape(call.in(0), {s[0], side, side, channels, s[2], s[3]}), {0, 3, 4, 1, 5, 2})
          : graph.transpose(graph.reshape(call.in(0), {s[0], channels, side, side, s[2], s[3]}), {0, 1, 4, 2, 5, 3});
  return graph.reshape(blocks, {s[0], channels, lengthOf(1.0 * s[2] * side), lengthOf(1.0 * s[3] * side)});
}

Id lowerSpaceToDepth(Call& call) {
  const int side = blockSize(call);
  const Shape s = call.shape();
  Graph& graph = call.graph;
  const Id blocks = graph.reshape(call.in(0), {s[0], s[1], s[2] / side, side, s[3] / side, side});
  const auto order = call.text("mode", "DCR") == "DCR" ? std::vector{0, 3, 5, 1, 2, 4} : std::vector{0, 1, 3, 5, 2, 4};
  return graph.reshape(graph.transpose(blocks, order),
                       {s[0], lengthOf(1.0 * s[1] * side * side), s[2] / side, s[3] / side});
}

}  // namespace

void addShaping(Operators& operators) {
  operators.insert({
      {"Constant", {lowerConstant}},
      {"ConstantOfShape", {lowerConstantOfShape, 0}},
      {"DepthToSpace", {lowerDepthToSpace}},
      {"Dropout",
       {[](Call& call) {
          require(!call.has(2) || call.graph.scalarOf(call.in(2)) == 0.0F, "it is in training mode");
          return call.in(0);
        },
        1}},
      {"Expand", {[](Call& call) { return call.graph.expand(call.in(0), call.integers("", 1)); }, 1}},
      {"Flatten", {lowerFlatten}},
      {"Identity", {[](Call& call) { return call.in(0); }}},
      {"Range", {lowerRange, 0}},
      {"Reshape", {lowerReshape, 1}},
      {"Shape", {lowerShape}},
      {"Size", {[](Call& call) { return listOf(call.graph, {productOf(call.shape())}, Shape()); }}},
      {"SpaceToDepth", {lowerSpaceToDepth}},
      {"Squeeze", {lowerSqueeze, 1}},
      {"Transpose", {lowerTranspose}},
      {"Unsqueeze", {lowerUnsqueeze, 1}},
  });
}

}  // namespace fragsight::nn::onnx
