#pragma once

#include <memory>
#include <opencv2/core/types.hpp>
#include <optional>
#include <variant>

#include <fragsight/network.hpp>

#include "passes/nn/functions.hpp"
#include "passes/nn/shape.hpp"

// The few operations that every network is lowered to.
namespace fragsight::nn {

/// A node's place in its graph.
using Id = int;
constexpr Id kNone = -1;

using Values = std::shared_ptr<const std::vector<float>>;

inline Values valuesFrom(std::vector<float> values) {
  return std::make_shared<const std::vector<float>>(std::move(values));
}

/// The tensor of that number among those that a run is given.
struct Input {
  int index;
};

/// Images of up to eight channels, which a shader file gives as `Group source(int image, ivec2 p)`.
struct Source {
  std::string file;
  std::vector<std::string> macros{};  ///< Each is a name and a value.
  bool cheap = false;                 ///< Whether asking again costs no more than storing the answer would.
};

struct Constant {
  Values values;
};

/// The operands have the result's rank, and are broadcast along their axes of length 1.
struct Elementwise {
  const Function* function;
};

/// Transposes, slices, repeats and pads, all as a matter of addressing.
struct View {
  /// The index along one of the input's axes is (start + step * index along the result's axis `from`) / divisor.
  struct Axis {
    int from;
    int start = 0;
    int step = 1;
    int divisor = 1;
  };
  std::vector<Axis> axes;
  std::optional<float> fill{};  ///< This stands for whatever lies outside the input.
};

struct Reshape {};

struct Concat {
  int axis;
};

/// Weighted sums along an axis. The second input has a row for each index of the result: a source index and a weight
/// for each tap.
struct Resample {
  int axis;
};

/// The first input at indices along an axis, which the second input gives and which are broadcast.
struct Take {
  int axis;
};

/// Reduces the axes that the result has of length 1.
struct Reduce {
  enum class Kind { Sum, Mean, Product, Max, Min };
  Kind kind;
};

/// Where the taps of a convolution or a pooling lie, in images by channels by rows by columns.
struct Window {
  cv::Size kernel{1, 1};
  cv::Size stride{1, 1};
  cv::Size dilation{1, 1};
  cv::Point padding{};      ///< It is that at the top left. The result's size says how far the window goes.
  bool replicates = false;  ///< Whether a tap outside the input takes the nearest value.

  bool operator==(const Window&) const = default;
};

struct Conv {
  Window window;
  int groups = 1;
  Values weights{};  ///< They go by output channel, input channel of its group, row and column.
  Values bias{};
};

struct Pool {
  Window window;
  bool max = true;
  cv::Rect counted{};  ///< A mean is over the taps in this area, which may take in padding.
};

/// A copy in plain order, for the host.
struct Output {};

using Operation = std::variant<Input, Source, Constant, Elementwise, View, Reshape, Concat, Resample, Take, Reduce,
                               Conv, Pool, Output>;

struct Node {
  Operation operation;
  std::vector<Id> inputs;
  Shape shape;
  ElementType type = ElementType::Float;
  std::string name{};  ///< It is that of the tensor for which the node was made.
  bool named = false;  ///< Whether the node is that tensor, and not a step on the way to it.

  template <typename Kind>
  [[nodiscard]] const Kind* as() const {
    return std::get_if<Kind>(&operation);
  }
  template <typename... Kinds>
  [[nodiscard]] bool is() const {
    return (std::holds_alternative<Kinds>(operation) || ...);
  }
  [[nodiscard]] int rank() const { return rankOf(shape); }
  /// Requires the four axes of images.
  [[nodiscard]] cv::Size size() const { return {shape[3], shape[2]}; }
};

}  // namespace fragsight::nn
