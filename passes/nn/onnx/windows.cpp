// Convolutions, poolings, and matrix products, which with a constant matrix are convolutions too.
#include <algorithm>
#include <cmath>

#include "engine/arithmetic.hpp"
#include "engine/fail.hpp"
#include "passes/nn/onnx/operators.hpp"

namespace fragsight::nn::onnx {
namespace {

constexpr int kMaxReach = 16384;

/// A window's attributes along the rows or along the columns.
struct Extent {
  int input, kernel, stride, dilation, before, after;
  int output = 0;

  [[nodiscard]] int span() const { return (kernel - 1) * dilation + 1; }
};

/// A step over one or two spatial axes. A single one becomes the columns of one row.
class Sliding {
 public:
  Sliding(Call& call, const std::vector<int>& kernel) : call_(call), axes_(call.rank() - 2) {
    require((axes_ == 1 || axes_ == 2) && rankOf(kernel) == axes_, "its input and its kernel are not both 1-D or 2-D");
    const std::vector<int> strides = list("strides", axes_, 1);
    const std::vector<int> dilations = list("dilations", axes_, 1);
    const std::vector<int> pads = list("pads", 2 * axes_, 0);
    for (int i = 0; i < axes_; ++i) {
      require(std::min({kernel[i], strides[i], dilations[i]}) >= 1 && kernel[i] <= kMaxReach,
              "its kernel, stride or dilation is out of range");
      extent(i) = {call.shape()[2 + i], kernel[i], strides[i], dilations[i], pads[i], pads[axes_ + i]};
    }
  }

  [[nodiscard]] std::vector<int> list(const char* name, int count, int standard) const {
    std::vector<int> numbers = call_.integers(name);
    if (numbers.empty()) numbers.assign(count, standard);
    const auto outOfRange = [](int number) { return std::abs(number) > kMaxReach; };
    if (rankOf(numbers) != count || std::ranges::any_of(numbers, outOfRange))
      fail(ErrorKind::Model, "it needs {} {}, of at most {}", count, name, kMaxReach);
    return numbers;
  }

  [[nodiscard]] int axes() const { return axes_; }
  Extent& extent(int axis) { return axis == axes_ - 1 ? columns : rows; }

  /// Works out the padding and the result's size.
  void slide() {
    const std::string automatic = call_.text("auto_pad", "NOTSET");
    const bool roundsUp = call_.integer("ceil_mode", 0) != 0;
    for (Extent* extent : {&rows, &columns}) {
      auto& [input, kernel, stride, dilation, before, after, output] = *extent;
      if (automatic == "VALID") before = after = 0;
      if (automatic.starts_with("SAME")) {
        const int total = std::max(extent->span() - 1 - (input - 1) % stride, 0);
        before = automatic == "SAME_UPPER" ? total / 2 : total - total / 2;
        after = total - before;
      }
      const double turns = (0.0 + input + before + after - extent->span()) / stride;
      output = lengthOf(std::max((roundsUp ? std::ceil(turns) : std::floor(turns)) + 1, 0.0));
      // No window may start in the padding at the end.
      if (roundsUp && (output - 1.0) * stride >= input + before) --output;
    }
  }

  [[nodiscard]] Window window() const {
    return {{columns.kernel, rows.kernel},
            {columns.stride, rows.stride},
            {columns.dilation, rows.dilation},
            {columns.before, rows.before}};
  }
  [[nodiscard]] cv::Size size() const { return {columns.output, rows.output}; }
  Id images() {
    return call_.graph.reshape(call_.in(0), {call_.shape()[0], call_.shape()[1], rows.input, columns.input});
  }

  Id result(Id images) {
    Shape shape = call_.graph.shapeOf(images);
    if (axes_ == 1) shape.erase(shape.begin() + 2);
    return call_.graph.reshape(images, shape);
  }

  Extent rows{1, 1, 1, 1, 0, 0, 1};
  Extent columns = rows;

 private:
  Call& call_;
  int axes_;
};

Shape kernelOf(const Call& call) {
  const Shape weights = call.shape(1);
  require(weights.size() > 2 && volumeOf(weights) > 0, "its weights have no kernel");
  return {weights.begin() + 2, weights.end()};
}

int groupsOf(const Call& call) {
  const int groups = call.integer("group", 1);
  require(groups >= 1 && call.shape(1)[0] % groups == 0, "its groups do not divide its channels");
  return groups;
}

Values biasOf(const Call& call, int channels) {
  const Values bias = call.has(2) ? call.values(2) : valuesFrom(std::vector<float>(channels));
  require(std::ssize(*bias) == channels, "it does not have a bias for each channel");
  return bias;
}

Id lowerConv(Call& call) {
  Sliding sliding(call, kernelOf(call));
  sliding.slide();
  const Conv conv{sliding.window(), groupsOf(call), call.values(1), biasOf(call, call.shape(1)[0])};
  return sliding.result(call.graph.convolve(sliding.images(), conv, sliding.size()));
}

void spreadOut(Call& call, Sliding& sliding) {
  const std::vector<int> extra = sliding.list("output_padding", sliding.axes(), 0);
  const std::vector<int> wanted = call.integers("output_shape");
  require(wanted.empty() || rankOf(wanted) >= sliding.axes(), "its output_shape is too short");
  const std::string automatic = call.text("auto_pad", "NOTSET");
  for (int i = 0; i < sliding.axes(); ++i) {
    Extent& extent = sliding.extent(i);
    const double whole = (extent.input - 1.0) * extent.stride + extent.span() + extra[i];
    if (wanted.empty() && !automatic.starts_with("SAME")) {
      extent.output = lengthOf(whole - extent.before - extent.after);
      continue;
    }
    extent.output =
        lengthOf(wanted.empty() ? 1.0 * extent.input * extent.stride : wanted[wanted.size() - sliding.axes() + i]);
    const int total = lengthOf(std::max(whole - extent.output, 0.0));
    extent.before = automatic == "SAME_UPPER" ? total / 2 : total - total / 2;
  }
}

/// Each phase of the stride is a plain convolution, and the phases are then interleaved.
Id lowerConvTranspose(Call& call) {
  Graph& graph = call.graph;
  Sliding sliding(call, kernelOf(call));
  spreadOut(call, sliding);
  const Extent& rows = sliding.rows;
  const Extent& columns = sliding.columns;
  require(rows.before >= 0 && columns.before >= 0, "its pads are negative");
  const int groups = groupsOf(call);
  const int inputs = call.shape(1)[0] / groups;
  const int outputs = call.shape(1)[1];
  const cv::Size taps(divideUp(columns.span(), columns.stride), divideUp(rows.span(), rows.stride));
  const double phases = 1.0 * rows.stride * columns.stride;
  const Values given = call.values(1);
  const Values givenBias = biasOf(call, groups * outputs);
  std::vector<float> weights(tableSize(phases * groups * outputs * inputs * taps.width * taps.height));
  std::vector<float> bias(tableSize(phases * groups * outputs));
  for (std::size_t i = 0; i < bias.size(); ++i)
    bias[i] = (*givenBias)[i / (bias.size() / groups) * outputs + i % outputs];
  for (int i = 0; i < std::ssize(*given); ++i) {
    const int x = i % columns.kernel * columns.dilation;
    const int y = i / columns.kernel % rows.kernel * rows.dilation;
    const int output = i / columns.kernel / rows.kernel % outputs;
    const int input = i / columns.kernel / rows.kernel / outputs;
    const int channel =
        ((input / inputs * rows.stride + y % rows.stride) * columns.stride + x % columns.stride) * outputs + output;
    const int tap = taps.area() - 1 - y / rows.stride * taps.width - x / columns.stride;
    weights[(channel * inputs + input % inputs) * taps.area() + tap] = (*given)[i];
  }
  const cv::Size cells(lengthOf(std::ceil((0.0 + columns.output + columns.before) / columns.stride)),
                       lengthOf(std::ceil((0.0 + rows.output + rows.before) / rows.stride)));
  const Window window{.kernel = taps, .padding = {taps.width - 1, taps.height - 1}};
  Id result = graph.convolve(sliding.images(), {window, groups, valuesFrom(weights), valuesFrom(bias)}, cells);
  const int images = call.shape()[0];
  result = graph.reshape(result, {images, groups, rows.stride, columns.stride, outputs, cells.height, cells.width});
  result = graph.reshape(graph.transpose(result, {0, 1, 4, 5, 2, 6, 3}),
                         {images, groups * outputs, cells.height * rows.stride, cells.width * columns.stride});
  return sliding.result(
      graph.slice(graph.slice(result, {2, rows.before}, rows.output), {3, columns.before}, columns.output));
}

Id lowerPool(Call& call) {
  Sliding sliding(call, call.integers("kernel_shape"));
  sliding.slide();
  const Extent& rows = sliding.rows;
  const Extent& columns = sliding.columns;
  cv::Rect counted(0, 0, columns.input, rows.input);
  if (call.integer("count_include_pad", 0) != 0)
    counted = {cv::Point(-columns.before, -rows.before),
               cv::Point(columns.input + columns.after, rows.input + rows.after)};
  return sliding.result(
      call.graph.pool(sliding.images(), {sliding.window(), call.step.op == "MaxPool", counted}, sliding.size()));
}

/// The rows of `left` times a constant matrix that has a row for each result.
Id project(Graph& graph, Id left, Id transposed, const Values& bias) {
  Shape shape = graph.shapeOf(left);
  const int rows = productOf(shape, 0, rankOf(shape) - 1);
  const int terms = std::exchange(shape.back(), graph[transposed].shape[0]);
  const Id images = graph.reshape(graph.transpose(graph.reshape(left, {rows, terms}), {1, 0}), {1, terms, 1, rows});
  const Id sums = graph.convolve(images, {{}, 1, graph.valuesOf(transposed), bias}, {rows, 1});
  return graph.reshape(graph.transpose(graph.reshape(sums, {shape.back(), rows}), {1, 0}), shape);
}

/// Integers are left out, since a convolution gives floats, and may round them to 16 bits.
bool isProjection(const Graph& graph, Id left, Id right) {
  return graph[left].type == ElementType::Float && graph[right].rank() == 2 && graph[right].is<Constant>() &&
         !graph[left].is<Constant>();
}

/// NumPy's matmul.
Id multiplyMatrices(Graph& graph, Id left, Id right) {
  Shape first = graph.shapeOf(left);
  Shape second = graph.shapeOf(right);
  require(!first.empty() && !second.empty(), "it multiplies a scalar");
  if (first.back() != second[std::max(rankOf(second) - 2, 0)])
    fail(ErrorKind::Model, "matrices of {} and {} cannot be multiplied", textOf(first), textOf(second));
  if (isProjection(graph, left, right))
    return project(graph, left, graph.transpose(right, {1, 0}), valuesFrom(std::vector<float>(second[1])));
  const bool hasRows = first.size() > 1;
  const bool hasColumns = second.size() > 1;
  if (!hasRows) first.insert(first.begin(), 1);
  if (!hasColumns) second.push_back(1);
  first.push_back(1);
  second.insert(second.end() - 2, 1);
  const Id terms = graph.apply("multiply", {graph.reshape(left, first), graph.reshape(right, second)});
  const Shape all = graph.shapeOf(terms);
  Shape shape(all.begin(), all.end() - 3);
  if (hasRows) shape.push_back(all[all.size() - 3]);
  if (hasColumns) shape.push_back(all.back());
  return graph.reshape(graph.reduce(terms, {rankOf(all) - 2}, Reduce::Kind::Sum), shape);
}

Id lowerGemm(Call& call) {
  Graph& graph = call.graph;
  require(call.rank() == 2 && call.shape(1).size() == 2, "its inputs are not matrices");
  const auto turned = [&](std::size_t input, bool turn) {
    return turn ? graph.transpose(call.in(input), {1, 0}) : call.in(input);
  };
  const auto times = [&](Id input, const char* factor) {
    return call.real(factor, 1) == 1 ? input : graph.apply("multiply", {input, call.parameter(factor, 1)});
  };
  const Id left = turned(0, call.integer("transA", 0) != 0);
  const bool transposed = call.integer("transB", 0) != 0;
  const Id shift = call.has(2) ? times(call.in(2), "beta") : graph.scalar(0);
  const int results = call.shape(1)[transposed ? 0 : 1];
  const Shape shifts = graph.shapeOf(shift);
  if (isProjection(graph, left, call.in(1)) && graph[shift].is<Constant>() &&
      broadcast(shifts, {1, results}) == Shape{1, results}) {
    const Values bias = graph.valuesOf(graph.expand(shift, {1, results}));
    return project(graph, left, times(turned(1, !transposed), "alpha"), bias);
  }
  return graph.apply("add", {times(multiplyMatrices(graph, left, turned(1, transposed)), "alpha"), shift});
}

}  // namespace

void addWindows(Operators& operators) {
  operators.insert({
      {"AveragePool", {lowerPool}},
      {"Conv", {lowerConv, 1}},
      {"ConvTranspose", {lowerConvTranspose, 1}},
      {"Gemm", {lowerGemm}},
      {"MatMul", {[](Call& call) { return multiplyMatrices(call.graph, call.in(0), call.in(1)); }}},
      {"MaxPool", {lowerPool}},
  });
}

}  // namespace fragsight::nn::onnx
