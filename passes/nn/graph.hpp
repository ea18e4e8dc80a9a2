// This folder runs networks, and knows nothing of what they find. From the file to the device:
//
//   onnx/                        reads a model, and lowers its operators to a graph for given input shapes
//   node, graph, evaluate        the graph, which checks shapes and folds constants as it is built
//   simplify                     folds scales, padding and activations, and merges sibling convolutions
//   fusion                       chooses which tensors are stored, and how; all others become GLSL functions
//   shader_writer, layer_code    write each layer's shader around the templates in shaders/nn
//   tiling, weights              shape a convolution's kernel, and pack its weights
//   plan, storage, runner        order the layers, share memory among them, and run them
//   inference, network, spec     the same for a model and any input; the public class; the catalogue's pipeline
//   batcher                      runs crops of many frames together, for the pipelines that decode a network's outputs
//   options, metadata            what those pipelines' specs share, and what exporters note in a file
#pragma once

#include <string_view>

#include "passes/nn/node.hpp"

namespace fragsight::nn {

/// Nodes of fixed shapes, each after its inputs. Whatever depends on constants alone becomes one.
/// Every method throws an error of the kind `Model` if its arguments do not suit each other.
class Graph {
 public:
  static constexpr int kMaxNodes = 50'000;
  /// Over all constants that are computed.
  static constexpr double kMaxFoldedValues = 100e6;

  std::vector<Node> nodes;
  std::vector<Id> outputs;  ///< These, and what they need, are computed and kept.
  int batch = 1;            ///< The whole graph runs for so many inputs side by side.
  std::string naming;       ///< New nodes take this name.

  const Node& operator[](Id id) const { return nodes[id]; }
  [[nodiscard]] Id size() const { return static_cast<Id>(nodes.size()); }
  /// It is a copy, since adding a node moves the others.
  [[nodiscard]] Shape shapeOf(Id id) const { return nodes[id].shape; }
  /// The shape with the graph's batch along its first axis.
  [[nodiscard]] Shape wholeShapeOf(Id id) const;
  /// Null unless the node is a constant.
  [[nodiscard]] Values valuesOf(Id id) const;
  /// The value of a constant whose elements are all the same.
  [[nodiscard]] std::optional<float> scalarOf(Id id) const;

  Id add(Node node);
  /// Gives the node that name for good, unless it has one.
  Id name(Id id, const std::string& name);

  Id constant(Shape shape, Values values, ElementType type = ElementType::Float);
  Id scalar(float value) { return constant({}, valuesFrom({value})); }
  /// The result has the first operand's type, unless another is given.
  Id apply(std::string_view function, std::vector<Id> operands, std::optional<ElementType> type = {});

  Id reshape(Id input, Shape shape);
  Id transpose(Id input, const std::vector<int>& order);
  Id expand(Id input, const Shape& shape);
  /// `place.from` is the axis, whose new length is `count`.
  Id slice(Id input, View::Axis place, int count, std::optional<float> fill = {});
  Id concat(std::vector<Id> inputs, int axis);
  /// For each new index along the axis, `table` has `taps` pairs of an old index and its weight.
  Id resample(Id input, int axis, int taps, std::vector<float> table);
  Id take(Id input, Id indices, int axis, Shape shape);
  /// The axes stay, with a length of 1.
  Id reduce(Id input, const std::vector<int>& axes, Reduce::Kind kind);
  Id convolve(Id input, Conv conv, cv::Size size);
  Id pool(Id input, const Pool& pool, cv::Size size);

 private:
  Id reduceLongAxis(Id input, int axis, Reduce::Kind kind);
  void checkWindow(Id input, const Window& window, cv::Size size) const;

  double foldedValues_ = 0;
};

/// The values of a node whose inputs are constants, for all operations but convolutions and poolings.
std::vector<float> evaluate(const Graph& graph, const Node& node);

/// What a reduction gives for no values.
float identityOf(Reduce::Kind kind);

}  // namespace fragsight::nn
