// The part of ShaderWriter that knows each operation's step.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "passes/nn/lanes.hpp"
#include "passes/nn/shader_writer.hpp"

namespace fragsight::nn {
namespace {

/// A concatenation of at most so many groups is spelt out lane by lane, which leaves no choice to the shader.
constexpr int kMaxSpeltOut = 4;

std::string groupOfLanes(std::vector<std::string> lanes) {
  lanes.resize(kLanes, "0.0");
  return fmt::format("Group({})", fmt::join(lanes, ", "));
}

}  // namespace

std::string ShaderWriter::step(Id id, int axis, const Coordinates& at, std::string& body) {
  const Node& node = graph_[id];
  if (axis != kScalar && !givesGroups(id, axis)) {
    const bool speltOut = !isFetched(id) && node.is<Concat>() && node.shape[axis] <= kMaxSpeltOut * kLanes;
    return speltOut ? joinedByLanes(node, axis, at) : byLanes(id, axis, at);
  }
  if (isFetched(id)) return fetched(id, axis, at, body);
  if (node.is<Conv, Pool, Source>() && axis == kScalar)
    return fmt::format("laneOf({}, {} & 7)", group(id, 1, {at[0], at[1] + " >> 3", at[2], at[3]}), at[1]);
  if (node.is<Conv, Pool>()) return windowed(id, at, body);
  if (node.is<Elementwise>()) return applied(node, axis, at, body);
  if (node.is<View>()) return viewed(node, axis, at);
  if (node.is<Reshape>()) return reshaped(node, axis, at, body);
  if (node.is<Concat>()) return joined(node, axis, at);
  if (node.is<Resample>()) return resampled(node, axis, at, body);
  if (node.is<Source>()) return sourced(node, at);
  Coordinates inner = at;
  if (const auto* take = node.as<Take>()) {
    const std::string length = size(graph_[node.inputs[0]].shape[take->axis]);
    body += fmt::format("  int i = int({});\n", scalar(node.inputs[1], at));
    inner[take->axis] = fmt::format("clamp(i < 0 ? i + {0} : i, 0, {0} - 1)", length);
  }
  return scalar(node.inputs[0], inner);
}

std::string ShaderWriter::sourced(const Node& node, const Coordinates& at) {
  if (!std::exchange(code_.readsSource, true)) {
    for (const std::string& macro : node.as<Source>()->macros) define(macro, {});
    include(node.as<Source>()->file);
  }
  const std::string own = graph_.batch == 1 ? at[0] : fmt::format("b * {} + {}", node.shape[0], at[0]);
  return fmt::format("source({}, ivec2({}, {}))", node.shape[0] == 1 ? "b" : own, at[3], at[2]);
}

std::string ShaderWriter::byLanes(Id id, int axis, const Coordinates& at) {
  const int length = graph_[id].shape[axis];
  const std::string last = length > kLanes ? size(length - 1) : "";
  std::vector<std::string> lanes;
  Coordinates inner = at;
  for (int lane = 0; lane < std::min(length, kLanes); ++lane) {
    inner[axis] = length > kLanes ? fmt::format("min(8 * {} + {}, {})", at[axis], lane, last) : std::to_string(lane);
    lanes.push_back(scalar(id, inner));
  }
  return groupOfLanes(lanes);
}

std::string ShaderWriter::applied(const Node& node, int axis, const Coordinates& at, std::string& body) {
  const Function& function = *node.as<Elementwise>()->function;
  const std::string name = fmt::format("{}Of{}", function.name, node.inputs.size());
  std::vector<std::string> parameters;
  std::vector<std::string> low;
  std::vector<std::string> high;
  for (std::size_t i = 0; i < node.inputs.size(); ++i) {
    const Id operand = node.inputs[i];
    const bool grouped = axis != kScalar && graph_[operand].shape[axis] == node.shape[axis];
    body += grouped ? fmt::format("  Group x{} = {};\n", i, group(operand, axis, at))
                    : fmt::format("  Group x{} = splat({});\n", i, scalar(operand, at));
    parameters.push_back(fmt::format("vec4 {}", "abc"[i]));
    low.push_back(fmt::format("x{}[0]", i));
    high.push_back(fmt::format("x{}[1]", i));
  }
  if (included_.insert(name).second)
    add(fmt::format("vec4 {}({}) {{ return {}; }}", name, fmt::join(parameters, ", "), function.glsl));
  if (axis == kScalar) return fmt::format("{}({}).x", name, fmt::join(low, ", "));
  return fmt::format("Group({0}({1}), {0}({2}))", name, fmt::join(low, ", "), fmt::join(high, ", "));
}

std::string ShaderWriter::viewed(const Node& node, int axis, const Coordinates& at) {
  const View& view = *node.as<View>();
  const Shape& before = graph_[node.inputs[0]].shape;
  const int innerAxis = axis == kScalar ? kScalar : sameGroups(graph_, node, axis).value();
  Coordinates inner;
  std::vector<std::string> conditions;
  for (const auto& [from, start, step, divisor] : view.axes) {
    const int unit = from == axis ? kLanes : 1;
    const int length = before[inner.size()];
    std::string index = step == 1 ? at[from] : fmt::format("{} * ({})", at[from], step);
    if (start != 0) index += " + " + (step == 1 ? size(start / unit) : std::to_string(start));
    if (divisor != 1) index = fmt::format("int(uint({}) / {}u)", index, divisor);
    if (view.fill && (start < 0 || start + node.shape[from] > length))
      conditions.push_back(fmt::format("uint({}) < uint({})", index, size(divideUp(length, unit))));
    inner.push_back(index);
  }
  std::string value = call(node.inputs[0], innerAxis, inner);
  if (conditions.empty()) return value;
  const std::string fill = literalOf(view.fill.value_or(0));
  return fmt::format("{} ? {} : {}", fmt::join(conditions, " && "), value,
                     axis == kScalar ? fill : "splat(" + fill + ")");
}

std::string ShaderWriter::reshaped(const Node& node, int axis, const Coordinates& at, std::string& body) {
  Shape before = graph_[node.inputs[0]].shape;
  const int innerAxis = axis == kScalar ? kScalar : sameGroups(graph_, node, axis).value();
  Coordinates inner(before.size(), "0");
  for (const auto& [from, to] : runsBetween(before, node.shape)) {
    Shape lengths;
    Coordinates indices;
    for (const int own : to) {
      lengths.push_back(divideUp(node.shape[own], own == axis ? kLanes : 1));
      indices.push_back(at[own]);
    }
    const std::string index = fmt::format("v{}", variables_++);
    body += fmt::format("  int {} = {};\n", index, offsetOf(lengths, indices, Layout::kFlat, false));
    lengths.clear();
    for (const int other : from) lengths.push_back(divideUp(before[other], other == innerAxis ? kLanes : 1));
    const Coordinates parts = unravel(body, index, lengths);
    for (std::size_t i = 0; i < from.size(); ++i) inner[from[i]] = parts[i];
  }
  return call(node.inputs[0], innerAxis, inner);
}

std::string ShaderWriter::joined(const Node& node, int axis, const Coordinates& at) {
  const int along = node.as<Concat>()->axis;
  std::string choice;
  Coordinates inner = at;
  for (int end = 0; const Id& input : node.inputs) {
    const std::string value = call(input, axis, inner);
    if (&input == &node.inputs.back()) return choice + value;
    end += graph_[input].shape[along] / (along == axis ? kLanes : 1);
    const std::string bound = size(end);
    choice += fmt::format("{} < {} ? {} : ", at[along], bound, value);
    inner[along] = at[along] + " - " + bound;
  }
  return choice;
}

std::string ShaderWriter::joinedByLanes(const Node& node, int axis, Coordinates at) {
  const std::string wanted = at[axis];
  std::string choice;
  std::vector<std::string> lanes;
  int groups = 0;
  for (const Id input : node.inputs) {
    for (int i = 0; i < graph_[input].shape[axis]; ++i) {
      if (lanes.size() == kLanes)
        choice += fmt::format("{} == {} ? {} : ", wanted, groups++, groupOfLanes(std::exchange(lanes, {})));
      at[axis] = std::to_string(i);
      lanes.push_back(scalar(input, at));
    }
  }
  return choice + groupOfLanes(lanes);
}

std::string ShaderWriter::resampled(const Node& node, int axis, const Coordinates& at, std::string& body) {
  const int along = node.as<Resample>()->axis;
  const Id table = node.inputs[1];
  Coordinates inner = at;
  inner[along] = fmt::format("int({})", scalar(table, {at[along], "tap"}));
  const std::string value = call(node.inputs[0], axis, inner);
  body += axis == kScalar ? "  float sum = 0.0;\n" : "  Group sum = splat(0.0);\n";
  body += fmt::format("  for (int tap = 0; tap < {}; tap += 2) sum += {} * {};\n", graph_[table].shape[1], value,
                      scalar(table, {at[along], "tap + 1"}));
  return "sum";
}

std::string ShaderWriter::windowed(Id id, const Coordinates& at, std::string& body) {
  const Node& node = graph_[id];
  const Node& input = graph_[node.inputs[0]];
  const auto* pool = node.as<Pool>();
  const Window& window = pool != nullptr ? pool->window : node.as<Conv>()->window;
  const bool padded = isZeroPadded(window, input.size(), node.size());
  std::string start = "splat(0.0)";
  std::string turn = padded ? "keptIf(p == inside, value)" : "value";
  std::string result;
  if (pool == nullptr) {
    const std::string suffix = std::to_string(code_.bindings.size());
    defineWeights(id, {graph_, node, false, target_.half}, suffix);
    turn = fmt::format("total += matrixCompMult({}, weightAt{}(({} * {} + y) * {} + x));", turn, suffix, at[1],
                       window.kernel.height, window.kernel.width);
    result = fmt::format("scaled{0}(total) + biasAt{0}({1})", suffix, at[1]);
  } else if (pool->max) {
    start = fmt::format("splat({})", literalOf(identityOf(Reduce::Kind::Max)));
    // Without a dilation, the nearest value to a tap outside is in the window too.
    turn = padded && window.dilation.area() > 1 ? "if (p == inside) " : "";
    turn += "total = groupMax(total, value);";
    result = "total";
  } else {
    const std::string counted = fmt::format("p == clamp(p, {}, {})", size(cv::Size(pool->counted.tl())),
                                            size(cv::Size(pool->counted.br() - cv::Point(1, 1))));
    turn = fmt::format("total += {}; count += float({});", turn, padded ? counted : "1");
    result = "total / max(count, 1.0)";
  }
  const std::string value = group(node.inputs[0], 1, {at[0], at[1], "inside.y", "inside.x"});
  body += fmt::format(R"(  Group total = {};
  float count = 0.0;
  for (int y = 0; y < {}; ++y) {{
    for (int x = 0; x < {}; ++x) {{
      ivec2 p = ivec2({}, {}) * {} - {} + ivec2(x, y) * {};
      ivec2 inside = clamp(p, ivec2(0), {} - 1);
      Group value = {};
      {}
    }}
  }}
)",
                      start, window.kernel.height, window.kernel.width, at[3], at[2], literalOf(window.stride),
                      literalOf(cv::Size(window.padding)), literalOf(window.dilation), size(input.size()), value, turn);
  return result;
}

}  // namespace fragsight::nn
