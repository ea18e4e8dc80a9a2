#include "passes/nn/layer_code.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <bit>

#include "engine/shader_source.hpp"
#include "passes/nn/tiling.hpp"

namespace fragsight::nn {
namespace {

constexpr int kItemThreads = 128;

/// The arguments of the functions that templates call for images.
const Coordinates& imageCoordinates() {
  static const Coordinates kAt{"n", "group", "p.y", "p.x"};
  return kAt;
}

/// Statements that part `image` into its place in the graph's batch and its place along the first axis.
std::string splitImage(ShaderWriter& writer, const Graph& graph, const Node& node) {
  if (node.shape[0] == 1) return "  int b = image, n = 0;\n";
  std::string body;
  const Coordinates parts = writer.unravel(body, "image", {graph.batch, node.shape[0]});
  return body + fmt::format("  int b = {}, n = {};\n", parts[0], parts[1]);
}

/// Statements that end in the node's value at `index` in plain order.
std::string returnByIndex(ShaderWriter& writer, const Graph& graph, Id id) {
  std::string body;
  const Shape& shape = graph[id].shape;
  if (graph.batch == 1) body = "  int b = 0;\n";
  Shape whole = shape;
  whole.insert(whole.begin(), graph.batch);
  const Coordinates parts = writer.unravel(body, "index", whole);
  if (graph.batch > 1) body += fmt::format("  int b = {};\n", parts[0]);
  return body + fmt::format("  return {};\n", writer.scalar(id, {parts.begin() + 1, parts.end()}));
}

class LayerWriter {
 public:
  LayerWriter(const Graph& graph, const Fusion& fusion, const Target& target, const Layer& layer)
      : graph_(graph),
        fusion_(fusion),
        target_(target),
        layer_(layer),
        root_(graph[layer.root]),
        layout_(fusion.layouts[layer.root].value()),
        items_(layout_.items(root_.shape, graph.batch)),
        writer_(graph, fusion, target, layer) {}

  Code write() {
    define("BUFFERS", target_.kernels ? 1 : 0);
    define("HALF", layout_.half ? 1 : 0);
    define("PLANES", layout_.planes());
    unroll("EACH_PLANE", layout_.planes());
    writer_.define("ITEMS", writer_.size(items_));
    if (!target_.kernels) writer_.define("SHIFT", writer_.size(Sheet(items_).shift));
    writer_.include("nn/target.glsl");
    int workGroups = 0;
    if (layer_.staged) {
      workGroups = writeProduct();
    } else if (layer_.anchor != kNone && graph_[layer_.anchor].is<Reduce>()) {
      workGroups = writeReduction();
    } else {
      if (layer_.anchor != kNone) {
        writeTile();
      } else {
        writeMap();
      }
      workGroups = runEachItem();
      writer_.include("nn/each_item.glsl");
    }
    Code code = writer_.finish();
    code.workGroups = target_.kernels ? workGroups : 0;
    return code;
  }

 private:
  void define(std::string_view macro, int value) { writer_.define(macro, std::to_string(value)); }

  void unroll(std::string_view macro, int count) {
    writer_.add(engine::Defines().unroll(macro, count).lines().front());
  }

  int runEachItem() {
    // Small work groups spread a small layer over more of the device.
    const int threads = items_ < kItemThreads * target_.cores ? kItemThreads / 4 : kItemThreads;
    if (target_.kernels) define("THREADS", threads);
    return divideUp(items_, threads);
  }

  /// Defines `locate`, which sets `b` and the variables that it returns to an item's place.
  Coordinates defineLocate() {
    Shape grid = layout_.grid(root_.shape);
    // A batch of two stands in for one of 1, so that both have the same shader.
    grid.insert(grid.begin(), std::max(graph_.batch, 2));
    std::string body;
    const Coordinates parts = writer_.unravel(body, "item", grid);
    Coordinates at;
    for (int axis = 0; axis < root_.rank(); ++axis) {
      at.push_back(fmt::format("at{}", axis));
      body += fmt::format("  {} = {};\n", at.back(), parts[axis + 1]);
    }
    writer_.add(
        fmt::format("int b, {};\nvoid locate(int item) {{\n{}  b = {};\n}}", fmt::join(at, ", "), body, parts[0]));
    return at;
  }

  void writeMap() {
    if (layout_.lane != Layout::kFlat) {
      const std::string value = writer_.cleanGroup(layer_.root, layout_.lane, defineLocate());
      return writer_.add(fmt::format("void compute(int item) {{\n  locate(item);\n  put(0, {});\n}}", value));
    }
    writer_.add(fmt::format("float valueAt(int index) {{\n{}}}", returnByIndex(writer_, graph_, layer_.root)));
    writer_.add(fmt::format(R"(void compute(int item) {{
  ivec4 i = min(4 * item + ivec4(0, 1, 2, 3), {});
  texels[0] = floatBitsToUint(vec4(valueAt(i.x), valueAt(i.y), valueAt(i.z), valueAt(i.w)));
}})",
                            writer_.size(productOf(root_.shape) * graph_.batch - 1)));
  }

  int writeReduction() {
    constexpr int kMaxSharers = 256;
    const Node& anchor = graph_[layer_.anchor];
    const Reduce::Kind kind = anchor.as<Reduce>()->kind;
    const Id input = anchor.inputs[0];
    const Coordinates at = defineLocate();
    Shape reduced = graph_[input].shape;
    for (int axis = 0; axis < anchor.rank(); ++axis) reduced[axis] /= anchor.shape[axis];
    const int count = productOf(reduced);

    std::string body;
    Coordinates inner = writer_.unravel(body, "i", reduced);
    for (int axis = 0; axis < anchor.rank(); ++axis) inner[axis] = reduced[axis] > 1 ? inner[axis] : at[axis];
    const std::string term = reduced[layout_.lane] > 1 ? fmt::format("splat({})", writer_.scalar(input, inner))
                                                       : writer_.group(input, layout_.lane, inner);
    writer_.add(fmt::format("Group termAt(int i) {{\n{}  return {};\n}}", body, term));
    const std::string result = writer_.cleanGroup(layer_.root, layout_.lane, at);
    writer_.add(fmt::format("Group afterReducing(Group total) {{\n  anchored = total{};\n  return {};\n}}",
                            kind == Reduce::Kind::Mean ? " / float(COUNT)" : "", result));

    constexpr std::array kCombinations{"(a + b)", "(a + b)", "matrixCompMult(a, b)", "groupMax(a, b)",
                                       "groupMin(a, b)"};
    writer_.define("COMBINE(a, b)", kCombinations.at(static_cast<std::size_t>(kind)));
    writer_.define("COUNT", writer_.size(count));
    writer_.define("IDENTITY", literalOf(identityOf(kind)));
    const bool shared = target_.kernels && count >= 32 && items_ < 64 * target_.cores;
    const int sharers = count > 2 * kMaxSharers ? kMaxSharers : kMaxSharers / 4;
    define("SHARERS", shared ? sharers : 1);
    const int workGroups = shared ? items_ : runEachItem();
    writer_.include("nn/reduce.glsl");
    return workGroups;
  }

  /// Defines a function from a value of the anchor or of the pool to one of `result`.
  void defineEpilogue(std::string_view name, std::string_view variable, Id result, std::string_view scale = "") {
    const std::string body = splitImage(writer_, graph_, root_);
    const std::string value = result == layer_.root ? writer_.cleanGroup(result, 1, imageCoordinates())
                                                    : writer_.group(result, 1, imageCoordinates());
    writer_.add(
        fmt::format("Group {}(int image, int group, ivec2 p, Group value) {{\n{}  {} = value{};\n  return {};\n}}",
                    name, body, variable, scale, value));
  }

  /// Defines what all templates of convolutions need.
  WeightLayout defineConvolution() {
    const Node& conv = graph_[layer_.anchor];
    const Window& window = conv.as<Conv>()->window;
    const Id input = conv.inputs[0];
    const WeightLayout weights(graph_, conv, layer_.staged, target_.half);
    writer_.define("KERNEL", literalOf(window.kernel));
    writer_.define("STRIDE", literalOf(window.stride));
    writer_.define("DILATION", literalOf(window.dilation));
    writer_.define("PADDING", literalOf(cv::Size(window.padding)));
    writer_.define("INPUT_SIZE", writer_.size(graph_[input].size()));
    writer_.define("OUTPUT_SIZE", writer_.size(conv.size()));
    define("ZERO_PADDED", isZeroPadded(window, graph_[input].size(), conv.size()) ? 1 : 0);
    unroll("EACH_CHANNEL", std::min(conv.shape[1], kLanes));
    unroll("EACH_LANE", std::min(graph_[input].shape[1], kLanes));
    writer_.defineWeights(layer_.anchor, weights);
    const std::string body = splitImage(writer_, graph_, conv);
    writer_.add(fmt::format("Group inputAt(int image, int group, ivec2 p) {{\n{}  return {};\n}}", body,
                            writer_.cleanGroup(input, 1, imageCoordinates())));
    defineEpilogue("afterSums", "anchored", layer_.pool == kNone ? layer_.root : graph_[layer_.pool].inputs[0]);
    return weights;
  }

  void writeTile() {
    const Node& conv = graph_[layer_.anchor];
    const Window& window = conv.as<Conv>()->window;
    const WeightLayout weights = defineConvolution();
    defineLocate();
    writer_.add(fmt::format("int imageOf() {{ return {}; }}",
                            root_.shape[0] == 1 ? "b" : "b * " + writer_.size(root_.shape[0]) + " + at0"));
    const cv::Size tile = layer_.pool == kNone ? layout_.tile : layout_.tile * 2;
    writer_.define("TILE", literalOf(tile));
    unroll("EACH_PIXEL", tile.area());
    unroll("EACH_RESULT", layout_.tile.area());
    define("POOLING", layer_.pool == kNone ? 0 : 1);
    if (layer_.pool != kNone) {
      const bool max = graph_[layer_.pool].as<Pool>()->max;
      writer_.define("POOL(a, b)", max ? "groupMax(a, b)" : "(a + b)");
      writer_.define("POOLED_SIZE", writer_.size(root_.size()));
      defineEpilogue("afterPooling", "pooled", layer_.root, max ? "" : " * 0.25");
    }
    if (weights.order == WeightLayout::Order::Depthwise) {
      // Fetching the whole kernel at once hides the waits, if the registers can hold it.
      const int maxTaps = (tile.area() == 1 ? std::array{25, 9} : std::array{9, 0})[target_.fewRegisters ? 1 : 0];
      const int rows = window.kernel.area() <= maxTaps ? window.kernel.height : 1;
      define("ROWS", rows);
      unroll("EACH_TAP", rows * window.kernel.width);
      unroll("EACH_PLACE", ((tile.width - 1) * window.stride.width + window.kernel.width) *
                               ((tile.height - 1) * window.stride.height + rows));
      return writer_.include("nn/depthwise.glsl");
    }
    writer_.define("SPAN", weights.span == 1 ? "1" : writer_.size(weights.span));
    // Leaving out the empty lanes doubles the code, which pays only if they are a good part of the work.
    const int lastLanes = graph_[conv.inputs[0]].shape[1] % kLanes;
    const bool skips =
        weights.span == weights.inputGroups && weights.span > 1 && weights.span <= 4 && lastLanes <= kLanes / 2;
    define("LAST_LANES", skips ? lastLanes : 0);
    const std::string first = fmt::format("min(group * 8 / {} * {} / 8, {})", weights.outputs, weights.inputs,
                                          weights.inputGroups - weights.span);
    writer_.add(fmt::format("int firstInputGroup(int group) {{ return {}; }}",
                            weights.inputGroups == weights.span ? "0" : first));
    writer_.include("nn/convolve.glsl");
  }

  /// How many fetches the node's value takes.
  [[nodiscard]] int fetchesOf(Id id) const {
    const Node& node = graph_[id];
    if (fusion_.layouts[id]) return 1;
    int sum = 0;
    int most = 0;
    for (const Id input : node.inputs) {
      const int fetches = fetchesOf(input);
      sum += fetches;
      most = std::max(most, fetches);
    }
    if (const auto* conv = node.as<Conv>()) return conv->window.kernel.area() * (sum + 1);
    if (const auto* pool = node.as<Pool>()) return pool->window.kernel.area() * sum;
    return node.is<Concat>() ? most : sum;
  }

  int writeProduct() {
    const Node& conv = graph_[layer_.anchor];
    const WeightLayout weights = defineConvolution();
    const int pixels = productOf(conv.shape) / conv.shape[1] * graph_.batch;
    const int terms = weights.taps * weights.span;
    const int fetches = std::max(fetchesOf(conv.inputs[0]), 1);
    const Tiling tiling =
        tilingFor({1.0 * pixels, weights.outputGroups, terms, fetches}, target_.cores, target_.fewRegisters);
    define("ACROSS", tiling.across);
    define("DEPTH", tiling.depth);
    define("SLICES", tiling.slices);
    define("GROUPS", tiling.groups);
    define("CHUNK", tiling.chunk);
    define("SPAN", weights.span);
    define("OUTPUT_GROUPS", weights.outputGroups);
    writer_.define("PIXELS", writer_.size(pixels));
    writer_.define("TERMS", writer_.size(terms));
    writer_.define("DIVIDE(a, b)", pixels / conv.size().width < (1 << 20) ? "divide(a, b)" : "int(uint(a) / uint(b))");
    unroll("EACH_PIXEL", tiling.depth);
    writer_.include("nn/convolve_kernel.glsl");
    return divideUp(pixels, tiling.width()) * divideUp(weights.outputGroups, tiling.groups);
  }

  const Graph& graph_;
  const Fusion& fusion_;
  Target target_;
  Layer layer_;
  const Node& root_;
  Layout layout_;
  int items_;
  ShaderWriter writer_;
};

}  // namespace

Code codeFor(const Graph& graph, const Fusion& fusion, const Target& target, const Layer& layer) {
  return LayerWriter(graph, fusion, target, layer).write();
}

Code codeForReading(const Graph& graph, const Fusion& fusion, const Target& target, std::span<const Id> tensors,
                    const std::string& file) {
  ShaderWriter writer(graph, fusion, target, {kNone});
  for (int number = 0; const Id id : tensors) {
    writer.add(fmt::format("float tensor{}(int index) {{\n{}}}", number, returnByIndex(writer, graph, id)));
    if (graph[id].rank() == 4) {
      const std::string body = splitImage(writer, graph, graph[id]);
      writer.add(fmt::format("Group tensor{}Group(int image, int group, ivec2 p) {{\n{}  return {};\n}}", number, body,
                             writer.cleanGroup(id, 1, imageCoordinates())));
    }
    ++number;
  }
  writer.include(file);
  return writer.finish();
}

}  // namespace fragsight::nn
