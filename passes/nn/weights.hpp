#pragma once

#include <cstdint>

#include "passes/nn/fusion.hpp"

namespace fragsight::nn {

/// The words of texels that the host makes.
using Table = std::vector<std::uint32_t>;

/// How a convolution's weights lie in their table. The biases follow them, as groups of 32 bits.
struct WeightLayout {
  enum class Order {
    Depthwise,  ///< They go by group and tap, and a group's lanes are channels.
    ByTerm,     ///< They go by output group, term and channel, and a group's lanes are input channels.
    ByChannel,  ///< They go by output channel and term, so that threads which share a sum read neighbours.
  };

  WeightLayout(const Graph& graph, const Node& conv, bool staged, bool half);

  /// The first input group of those that an output group reads.
  [[nodiscard]] int firstInputGroup(int group) const;
  [[nodiscard]] int weightGroups() const;
  [[nodiscard]] int firstBias() const { return weightGroups() * (half ? 1 : 2); }
  [[nodiscard]] int texels() const { return firstBias() + 2 * outputGroups; }
  [[nodiscard]] Table pack(const Conv& conv) const;

  Order order;
  bool half;
  int taps;
  int inputs, outputs;            ///< These are the channels of each of the convolution's own groups.
  int inputGroups, outputGroups;  ///< These are groups of eight.
  int span = 1;                   ///< Each output group reads so many input groups.
  /// The table holds the weights divided by this power of two, so that small ones keep their precision in 16 bits.
  float scale = 1;
};

/// A constant's values. Its planes follow one another.
Table packConstant(const Node& constant, const Layout& layout);

}  // namespace fragsight::nn
