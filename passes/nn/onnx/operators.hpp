#pragma once

#include <limits>

#include "passes/nn/onnx/model.hpp"

namespace fragsight::nn::onnx {

/// One step of a model, with its inputs as nodes. Its methods throw if something is missing or out of range.
class Call {
 public:
  Call(Graph& graph, const Step& step, int opset, std::vector<Id> inputs)
      : graph(graph), step(step), opset(opset), inputs(std::move(inputs)) {}

  [[nodiscard]] bool has(std::size_t input) const { return input < inputs.size() && inputs[input] != kNone; }
  [[nodiscard]] Id in(std::size_t input) const;
  [[nodiscard]] Shape shape(std::size_t input = 0) const { return graph.shapeOf(in(input)); }
  [[nodiscard]] int rank() const { return graph[in(0)].rank(); }
  [[nodiscard]] Values values(std::size_t input) const;

  [[nodiscard]] float real(std::string_view name, float standard) const;
  [[nodiscard]] int integer(std::string_view name, int standard) const;
  [[nodiscard]] std::string text(std::string_view name, const std::string& standard) const;
  /// A list that is an attribute in the earlier opsets, and an input in the later ones. It is empty if neither is
  /// there.
  [[nodiscard]] std::vector<double> reals(std::string_view name, std::size_t input = kNoInput) const;
  [[nodiscard]] std::vector<int> integers(std::string_view name, std::size_t input = kNoInput) const;

  /// A negative axis counts from the end. By default the rank is the first input's.
  [[nodiscard]] int axis(int given, std::optional<int> rank = {}) const;
  /// No axis may be there twice.
  [[nodiscard]] std::vector<int> axes(std::vector<int> given, std::optional<int> rank = {}) const;

  /// The step's attribute of that name, as a constant.
  Id parameter(std::string_view name, float standard) { return graph.scalar(real(name, standard)); }

  static constexpr std::size_t kNoInput = std::numeric_limits<std::size_t>::max();

  Graph& graph;
  const Step& step;
  int opset;
  std::vector<Id> inputs;
  std::vector<Id> furtherOutputs;
};

struct Operator {
  /// It returns the first output.
  std::function<Id(Call&)> lower;
  std::size_t firstFixed = Call::kNoInput;  ///< The inputs from this one on must be known when the graph is built.
};

using Operators = std::map<std::string, Operator, std::less<>>;

/// Null if there is none.
const Operator* operatorNamed(std::string_view name);

void addArithmetic(Operators& operators);
void addIndexing(Operators& operators);
void addReductions(Operators& operators);
void addResizing(Operators& operators);
void addShaping(Operators& operators);
void addWindows(Operators& operators);

/// Throws with that complaint about the step unless the condition holds.
void require(bool condition, std::string_view complaint);
/// A number from a model as an int. The largest stay large, as Slice means them, and leave room for sums.
int saturated(double number);
/// The axes from `first` to before `last`.
std::vector<int> axesFrom(int first, int last);
/// A constant of whole numbers.
Id listOf(Graph& graph, const std::vector<int>& numbers, const std::optional<Shape>& shape = {});
/// Throws if the host should not make a table of so many values.
std::size_t tableSize(double count);

}  // namespace fragsight::nn::onnx
