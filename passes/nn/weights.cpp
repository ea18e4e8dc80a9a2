#include "passes/nn/weights.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <opencv2/core.hpp>

#include "passes/common/half.hpp"

namespace fragsight::nn {

WeightLayout::WeightLayout(const Graph& graph, const Node& conv, bool staged, bool half)
    : order(staged ? Order::ByChannel : Order::ByTerm),
      half(half),
      taps(conv.as<Conv>()->window.kernel.area()),
      inputs(graph[conv.inputs[0]].shape[1] / conv.as<Conv>()->groups),
      outputs(conv.shape[1] / conv.as<Conv>()->groups),
      inputGroups(divideUp(graph[conv.inputs[0]].shape[1], kLanes)),
      outputGroups(divideUp(conv.shape[1], kLanes)) {
  if (isDepthwise(graph, conv)) order = Order::Depthwise;
  for (int first = 0; first < conv.shape[1]; first += kLanes) {
    const int last = std::min(first + kLanes, conv.shape[1]) - 1;
    span = std::max(span, divideUp((last / outputs + 1) * inputs, kLanes) - first / outputs * inputs / kLanes);
  }
  lengthOf(8.0 * kLanes * outputGroups * taps * span);
  if (!half) return;
  int exponent = 0;
  std::frexp(cv::norm(*conv.as<Conv>()->weights, cv::NORM_INF), &exponent);
  scale = std::ldexp(1.0F, std::max(exponent - 14, -100));
}

int WeightLayout::firstInputGroup(int group) const {
  return std::min(group * kLanes / outputs * inputs / kLanes, inputGroups - span);
}

int WeightLayout::weightGroups() const { return outputGroups * taps * (order == Order::Depthwise ? 1 : span * kLanes); }

Table WeightLayout::pack(const Conv& conv) const {
  Table table(std::size_t{4} * texels());
  const float gain = 1 / scale;
  const auto put = [&](int group, int lane, float weight) {
    if (!half) table[kLanes * group + lane] = std::bit_cast<std::uint32_t>(weight);
    if (!half) return;
    const std::uint32_t bits = std::bit_cast<std::uint16_t>(Half(weight * gain));
    table[4 * group + lane % 4] |= bits << (lane / 4 * 16);
  };
  const float* weight = conv.weights->data();
  for (int channel = 0; channel < std::ssize(*conv.bias); ++channel) {
    table[4 * firstBias() + channel] = std::bit_cast<std::uint32_t>((*conv.bias)[channel]);
    const int group = channel / kLanes;
    const int firstInput = channel / outputs * inputs - firstInputGroup(group) * kLanes;
    for (int input = firstInput; input < firstInput + inputs; ++input) {
      for (int tap = 0; tap < taps; ++tap, ++weight) {
        const int term = tap * span + input / kLanes;
        if (order == Order::Depthwise) put(group * taps + tap, channel % kLanes, *weight);
        if (order == Order::ByTerm)
          put((group * taps * span + term) * kLanes + channel % kLanes, input % kLanes, *weight);
        if (order == Order::ByChannel) put(channel * taps * span + term, input % kLanes, *weight);
      }
    }
  }
  return table;
}

Table packConstant(const Node& constant, const Layout& layout) {
  const std::vector<float>& values = *constant.as<Constant>()->values;
  const std::size_t items = layout.items(constant.shape, 1);
  Table table(4 * items * layout.planes());
  const std::size_t inner = productOf(constant.shape, layout.lane + 1);
  const std::size_t length = layout.lane == Layout::kFlat ? 1 : constant.shape[layout.lane];
  for (std::size_t i = 0; i < values.size(); ++i) {
    const std::size_t along = i / inner % length;
    const std::size_t item =
        (i / inner / length * ((length + kLanes - 1) / kLanes) + along / kLanes) * inner + i % inner;
    const std::size_t word = 4 * (along % kLanes / 4 * items + item) + along % 4;
    table[layout.lane == Layout::kFlat ? i : word] = std::bit_cast<std::uint32_t>(values[i]);
  }
  return table;
}

}  // namespace fragsight::nn
