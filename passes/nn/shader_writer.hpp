#pragma once

#include <map>
#include <set>

#include "passes/nn/fusion.hpp"
#include "passes/nn/weights.hpp"

namespace fragsight::nn {

/// A shader, and what it must be given. Lengths that vary with the input's size are not in the text, so layers and
/// input sizes share programs.
struct Code {
  /// The block or sampler `T<i>` is a stored node's tensor, or a convolution's weights.
  struct Binding {
    Id node;
    std::optional<WeightLayout> weights{};
  };

  std::string text;
  std::vector<int> sizes;  ///< These fill the block `Sizes`.
  std::vector<Binding> bindings;
  bool readsSource = false;
  int workGroups = 0;  ///< It is 0 for a pass.
};

/// A GLSL expression for each axis. Along the grouped axis, if there is one, it counts groups.
using Coordinates = std::vector<std::string>;

/// Writes the GLSL functions that give nodes' values: a fetch for a stored node, and otherwise the node's own step
/// around the functions of its inputs. Where its expressions are used, `b` must be the place in the graph's batch.
class ShaderWriter {
 public:
  /// The layer's root is computed although it is stored. Its anchor is the variable `anchored`, and its pool `pooled`.
  ShaderWriter(const Graph& graph, const Fusion& fusion, const Target& target, const Layer& layer);

  std::string scalar(Id id, const Coordinates& at);
  /// The lanes past the axis's end hold any value.
  std::string group(Id id, int axis, const Coordinates& at);
  /// The same, with those lanes 0.
  std::string cleanGroup(Id id, int axis, const Coordinates& at);

  /// Defines `weightAt`, `biasAt` and `scaled` with that suffix to their names.
  void defineWeights(Id conv, const WeightLayout& layout, const std::string& suffix = {});

  std::string size(int value);
  std::string size(cv::Size value);
  /// Adds statements to `body` that take `index` apart, for an array of that shape, and returns the parts.
  Coordinates unravel(std::string& body, std::string index, const Shape& shape);

  void define(std::string_view macro, const std::string& value);
  void add(const std::string& text) { functions_ += text + '\n'; }
  void include(std::string_view file);
  Code finish();

 private:
  static constexpr int kScalar = -1;

  std::string call(Id id, int axis, const Coordinates& at);
  /// Each of these returns an expression, after any statements that it has added to `body`.
  std::string step(Id id, int axis, const Coordinates& at, std::string& body);
  std::string fetched(Id id, int axis, const Coordinates& at, std::string& body);
  std::string applied(const Node& node, int axis, const Coordinates& at, std::string& body);
  std::string sourced(const Node& node, const Coordinates& at);
  std::string viewed(const Node& node, int axis, const Coordinates& at);
  std::string reshaped(const Node& node, int axis, const Coordinates& at, std::string& body);
  std::string joined(const Node& node, int axis, const Coordinates& at);
  std::string joinedByLanes(const Node& node, int axis, Coordinates at);
  std::string resampled(const Node& node, int axis, const Coordinates& at, std::string& body);
  std::string windowed(Id id, const Coordinates& at, std::string& body);
  std::string byLanes(Id id, int axis, const Coordinates& at);

  [[nodiscard]] bool isFetched(Id id) const { return fusion_.layouts[id] && id != layer_.root; }
  /// Whether the node's own step gives groups along that axis.
  [[nodiscard]] bool givesGroups(Id id, int axis) const;
  /// Returns the name of a function from an item and a plane to a texel.
  std::string bind(Code::Binding binding, int items, int planes, bool layered);
  std::string offsetOf(const Shape& grid, const Coordinates& at, int last, bool batched);

  const Graph& graph_;
  const Fusion& fusion_;
  Target target_;
  Layer layer_;
  Code code_;
  std::string macros_;
  std::string functions_;
  std::map<std::pair<Id, int>, std::string> names_;
  std::map<Id, std::string> texelFunctions_;
  std::set<std::string, std::less<>> included_;
  int variables_ = 0;
};

std::string literalOf(float value);
std::string literalOf(cv::Size value);

/// Whether some tap of a window lies outside its input, and must count as 0.
bool isZeroPadded(const Window& window, cv::Size input, cv::Size output);

}  // namespace fragsight::nn
