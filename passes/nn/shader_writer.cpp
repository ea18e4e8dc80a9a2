#include "passes/nn/shader_writer.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <bit>
#include <cmath>

#include "passes/nn/lanes.hpp"

namespace fragsight::nn {

std::string literalOf(float value) {
  if (std::isnormal(value) || value == 0) return fmt::format("({:.8e})", value);
  return fmt::format("uintBitsToFloat({}u)", std::bit_cast<std::uint32_t>(value));
}

std::string literalOf(cv::Size value) { return fmt::format("ivec2({}, {})", value.width, value.height); }

bool isZeroPadded(const Window& window, cv::Size input, cv::Size output) {
  const auto reach = [](int count, int step) { return (count - std::int64_t{1}) * step; };
  const auto& [kernel, stride, dilation, padding, replicates] = window;
  return !replicates &&
         (padding.x > 0 || padding.y > 0 ||
          reach(output.width, stride.width) + reach(kernel.width, dilation.width) - padding.x >= input.width ||
          reach(output.height, stride.height) + reach(kernel.height, dilation.height) - padding.y >= input.height);
}

ShaderWriter::ShaderWriter(const Graph& graph, const Fusion& fusion, const Target& target, const Layer& layer)
    : graph_(graph), fusion_(fusion), target_(target), layer_(layer) {
  define("SOFTWARE", target.software ? "1" : "0");
  include("nn/groups.glsl");
  include("nn/functions.glsl");
  add("Group anchored, pooled;");
}

void ShaderWriter::define(std::string_view macro, const std::string& value) {
  macros_ += fmt::format("#define {} {}\n", macro, value);
}

void ShaderWriter::include(std::string_view file) {
  if (included_.emplace(file).second) add(fmt::format("#include \"{}\"", file));
}

std::string ShaderWriter::size(int value) {
  const std::size_t slot = code_.sizes.size();
  code_.sizes.push_back(value);
  return fmt::format("sizes{}.{}", slot / 4, "xyzw"[slot % 4]);
}

std::string ShaderWriter::size(cv::Size value) {
  const std::string width = size(value.width);
  return fmt::format("ivec2({}, {})", width, size(value.height));
}

Code ShaderWriter::finish() {
  code_.sizes.resize(roundUp(std::max<int>(static_cast<int>(code_.sizes.size()), 1), 4));
  code_.text = fmt::format("{}layout(std140) uniform Sizes {{ ivec4 sizes[{}]; }};\n", macros_, code_.sizes.size() / 4);
  // llvmpipe would otherwise load a size in each turn of a loop that uses it.
  for (std::size_t i = 0; i < code_.sizes.size() / 4; ++i)
    code_.text += fmt::format("ivec4 sizes{0} = sizes[{0}];\n", i);
  code_.text += functions_;
  return std::move(code_);
}

Coordinates ShaderWriter::unravel(std::string& body, std::string index, const Shape& shape) {
  constexpr double kMaxQuickQuotient = 1 << 20;
  Coordinates parts(shape.size(), "0");
  double outer = volumeOf(shape);
  for (int axis = rankOf(shape) - 1; axis >= 0; --axis) {
    if (shape[axis] == 1) continue;
    outer /= shape[axis];
    parts[axis] = index;
    if (outer == 1) break;
    const std::string length = size(shape[axis]);
    const std::string quotient = fmt::format("v{}", variables_++);
    parts[axis] = fmt::format("v{}", variables_++);
    body += outer < kMaxQuickQuotient ? fmt::format("  int {} = divide({}, {});\n", quotient, index, length)
                                      : fmt::format("  int {} = int(uint({}) / uint({}));\n", quotient, index, length);
    body += fmt::format("  int {} = {} - {} * {};\n", parts[axis], index, quotient, length);
    index = quotient;
  }
  return parts;
}

std::string ShaderWriter::bind(Code::Binding binding, int items, int planes, bool layered) {
  const std::size_t number = code_.bindings.size();
  code_.bindings.push_back(binding);
  const std::string index = planes > 1 && (target_.kernels || !layered) ? "item + plane * " + size(items) : "item";
  std::string texel;
  if (target_.kernels) {
    add(fmt::format("layout(std430) restrict readonly buffer T{0} {{ uvec4 t{0}[]; }};", number));
    texel = fmt::format("t{}[{}]", number, index);
  } else {
    // llvmpipe calls a function for each texelFetch, but puts an imageLoad in line.
    const char* const type = target_.software ? "layout(rgba32ui) readonly uniform uimage2D" : "uniform usampler2D";
    add(fmt::format("{}{} T{};", type, layered ? "Array" : "", number));
    std::string place = fmt::format("placeOf({}, {})", index, size(Sheet(layered ? items : items * planes).shift));
    if (layered) place = fmt::format("ivec3({}, plane)", place);
    texel = target_.software ? fmt::format("imageLoad(T{}, {})", number, place)
                             : fmt::format("texelFetch(T{}, {}, 0)", number, place);
  }
  add(fmt::format("uvec4 texel{}(int item, int plane) {{ return {}; }}", number, texel));
  return fmt::format("texel{}", number);
}

void ShaderWriter::defineWeights(Id conv, const WeightLayout& layout, const std::string& suffix) {
  const std::string texel = bind({conv, layout}, layout.texels(), 1, false);
  add(fmt::format("Group weightAt{}(int i) {{ return {}; }}", suffix,
                  layout.half ? fmt::format("unpackGroup({}(i, 0))", texel)
                              : fmt::format("wholeGroup({0}(2 * i, 0), {0}(2 * i + 1, 0))", texel)));
  add(fmt::format("Group biasAt{0}(int i) {{ return wholeGroup({1}({2} + 2 * i, 0), {1}({2} + 2 * i + 1, 0)); }}",
                  suffix, texel, size(layout.firstBias())));
  add(fmt::format("Group scaled{}(Group sum) {{ return sum * intBitsToFloat({}); }}", suffix,
                  size(std::bit_cast<int>(layout.scale))));
}

std::string ShaderWriter::scalar(Id id, const Coordinates& at) { return call(id, kScalar, at); }
std::string ShaderWriter::group(Id id, int axis, const Coordinates& at) { return call(id, axis, at); }

std::string ShaderWriter::cleanGroup(Id id, int axis, const Coordinates& at) {
  const int length = graph_[id].shape[axis];
  std::string value = group(id, axis, at);
  if (length % kLanes == 0 || (isFetched(id) && givesGroups(id, axis))) return value;
  if (length < kLanes) return fmt::format("firstLanes({}, {})", value, length);
  return fmt::format("firstLanes({}, {} - 8 * {})", value, size(length), at[axis]);
}

std::string ShaderWriter::call(Id id, int axis, const Coordinates& at) {
  const Node& node = graph_[id];
  if (const auto value = isFetched(id) ? std::nullopt : graph_.scalarOf(id))
    return axis == kScalar ? literalOf(*value) : fmt::format("splat({})", literalOf(*value));
  if (id == layer_.anchor) return "anchored";
  if (id == layer_.pool) return "pooled";
  auto name = names_.find({id, axis});
  if (name == names_.end()) {
    std::string parameters = "int b";
    Coordinates own;
    for (int i = 0; i < node.rank(); ++i) {
      parameters += fmt::format(", int i{}", i);
      // A reader may pass any index along an axis that it broadcasts.
      own.push_back(node.shape[i] <= (i == axis ? kLanes : 1) ? "0" : fmt::format("i{}", i));
    }
    std::string body;
    const std::string value = step(id, axis, own, body);
    name = names_.emplace(std::pair(id, axis), fmt::format("node{}", names_.size())).first;
    add(fmt::format("{} {}({}) {{\n{}  return {};\n}}", axis == kScalar ? "float" : "Group", name->second, parameters,
                    body, value));
  }
  return fmt::format("{}(b{}{})", name->second, at.empty() ? "" : ", ", fmt::join(at, ", "));
}

bool ShaderWriter::givesGroups(Id id, int axis) const {
  const Node& node = graph_[id];
  if (isFetched(id)) return fusion_.layouts[id]->lane == axis;
  if (node.is<Conv, Pool, Source>()) return axis == 1;
  if (node.is<View, Reshape>()) return sameGroups(graph_, node, axis).has_value();
  if (node.is<Concat>()) return joinsWholeGroups(graph_, node, axis);
  if (node.is<Resample>()) return node.as<Resample>()->axis != axis;
  return node.is<Elementwise>();
}

std::string ShaderWriter::offsetOf(const Shape& grid, const Coordinates& at, int last, bool batched) {
  std::string sum = batched ? "b * " + size(productOf(grid)) : "0";
  const auto addAxis = [&](int axis) {
    if (at[axis] == "0") return;
    const int stride = productOf(grid, axis + 1);
    sum += " + " + at[axis] + (stride == 1 ? "" : " * " + size(stride));
  };
  for (int axis = 0; axis < rankOf(grid); ++axis) {
    if (axis != last) addAxis(axis);
  }
  // A convolution's loop runs along the groups, and the compiler can take all that comes before out of it.
  if (last != Layout::kFlat) addAxis(last);
  return sum;
}

std::string ShaderWriter::fetched(Id id, int axis, const Coordinates& at, std::string& body) {
  const Node& node = graph_[id];
  const Layout& layout = fusion_.layouts[id].value();
  const bool batched = !node.is<Constant>();
  std::string& texel = texelFunctions_[id];
  if (texel.empty()) {
    texel = bind({id}, layout.items(node.shape, batched ? graph_.batch : 1), layout.planes(),
                 batched && layout.planes() > 1);
  }
  if (layout.lane == Layout::kFlat) {
    body += fmt::format("  int i = {};\n", offsetOf(node.shape, at, layout.lane, batched));
    return fmt::format("uintBitsToFloat(wordOf({}(i >> 2, 0), i))", texel);
  }
  Coordinates cell = at;
  std::string pixel = "0";
  if (axis == kScalar)
    cell[layout.lane] = node.shape[layout.lane] <= kLanes ? "0" : fmt::format("({} >> 3)", at[layout.lane]);
  if (const auto [width, height] = layout.tile; width * height > 1) {
    pixel = fmt::format("(({} & {}) * {} + ({} & {}))", at[2], height - 1, width, at[3], width - 1);
    cell[2] = fmt::format("({} >> {})", at[2], std::countr_zero<unsigned>(height));
    cell[3] = fmt::format("({} >> {})", at[3], std::countr_zero<unsigned>(width));
  }
  body += fmt::format("  int i = {};\n", offsetOf(layout.grid(node.shape), cell, layout.lane, batched));
  if (axis != kScalar) {
    return layout.half ? fmt::format("unpackGroup({}(i, {}))", texel, pixel)
                       : fmt::format("wholeGroup({0}(i, 2 * {1}), {0}(i, 2 * {1} + 1))", texel, pixel);
  }
  const std::string lane = fmt::format("({} & 7)", at[layout.lane]);
  return layout.half ? fmt::format("halfLane({}(i, {}), {})", texel, pixel, lane)
                     : fmt::format("uintBitsToFloat(wordOf({0}(i, 2 * {1} + ({2} >> 2)), {2}))", texel, pixel, lane);
}

}  // namespace fragsight::nn
