// Elementwise operators and activations.
#include <cmath>

#include "passes/nn/onnx/operators.hpp"

namespace fragsight::nn::onnx {
namespace {

using Parameters = std::vector<std::pair<const char*, float>>;

/// The function of the first input, and of the attributes with those names and defaults.
Operator activation(const char* function, const Parameters& parameters = {}) {
  return {[=](Call& call) {
    std::vector operands{call.in(0)};
    for (const auto& [name, standard] : parameters) operands.push_back(call.parameter(name, standard));
    return call.graph.apply(function, operands);
  }};
}

Operator binary(const char* function, std::optional<ElementType> type = {}) {
  return {[=](Call& call) { return call.graph.apply(function, {call.in(0), call.in(1)}, type); }};
}

Id overAllInputs(Call& call, const char* function) {
  Id result = call.in(0);
  for (std::size_t i = 1; i < call.inputs.size(); ++i) result = call.graph.apply(function, {result, call.in(i)});
  return result;
}

bool isWhole(const Call& call) { return call.graph[call.in(0)].type != ElementType::Float; }

Id cast(Graph& graph, Id input, ElementType type) {
  const Node node = graph[input];
  if (node.type == type) return input;
  if (type == ElementType::Bool) return graph.apply("unequal", {input, graph.scalar(0)}, type);
  if (type == ElementType::Integer && node.type == ElementType::Float) return graph.apply("truncate", {input}, type);
  return graph.add({Reshape{}, {input}, node.shape, type});
}

Id lowerCast(Call& call) {
  const std::optional<ElementType> type = elementTypeOf(call.integer("to", 0));
  require(type.has_value(), "it casts to a type that is not supported");
  return cast(call.graph, call.in(0), type.value_or(ElementType::Float));
}

Id lowerClip(Call& call) {
  const auto bound = [&](std::size_t input, const char* name, float standard) {
    return call.has(input) ? call.in(input) : call.parameter(name, standard);
  };
  constexpr float kLargest = std::numeric_limits<float>::max();
  return call.graph.apply("clip", {call.in(0), bound(1, "min", -kLargest), bound(2, "max", kLargest)});
}

Id lowerPow(Call& call) {
  Graph& graph = call.graph;
  const std::optional<float> exponent = graph.scalarOf(call.in(1));
  const bool plain = broadcast(call.shape(0), call.shape(1)) == call.shape(0);
  if (plain && exponent == 2.0F) return graph.apply("square", {call.in(0)});
  if (plain && exponent == 0.5F && !isWhole(call)) return graph.apply("sqrt", {call.in(0)});
  const Id power = graph.apply("power", {call.in(0), call.in(1)});
  return isWhole(call) ? graph.apply("wholePart", {power}) : power;
}

}  // namespace

void addArithmetic(Operators& operators) {
  constexpr ElementType kTruth = ElementType::Bool;
  operators.insert({
      {"Abs", activation("abs")},
      {"Add", binary("add")},
      {"And", binary("min")},
      {"Atan", activation("atan")},
      {"Cast", {lowerCast}},
      {"CastLike", {[](Call& call) { return cast(call.graph, call.in(0), call.graph[call.in(1)].type); }}},
      {"Ceil", activation("ceil")},
      {"Celu", activation("elu", {{"alpha", 1}, {"alpha", 1}})},
      {"Clip", {lowerClip}},
      {"Cos", activation("cos")},
      {"Div", {[](Call& call) { return binary(isWhole(call) ? "quotient" : "divide").lower(call); }}},
      {"Elu", activation("elu", {{"alpha", 1}, {"", 1}})},
      {"Equal", binary("equal", kTruth)},
      {"Erf", activation("erf")},
      {"Exp", activation("exp")},
      {"Floor", activation("floor")},
      {"Gelu", {[](Call& call) {
         return activation(call.text("approximate", "none") == "tanh" ? "geluByTanh" : "gelu").lower(call);
       }}},
      {"Greater", binary("greater", kTruth)},
      {"GreaterOrEqual", binary("greaterOrEqual", kTruth)},
      {"HardSigmoid", activation("hardSigmoid", {{"alpha", 0.2F}, {"beta", 0.5F}})},
      {"HardSwish", activation("hardSwish", {{"", 1.0F / 6}, {"", 0.5F}})},
      {"LeakyRelu", activation("leaky", {{"alpha", 0.01F}})},
      {"Less", binary("less", kTruth)},
      {"LessOrEqual", binary("lessOrEqual", kTruth)},
      {"Log", activation("log")},
      {"Max", {[](Call& call) { return overAllInputs(call, "max"); }}},
      {"Mean", {[](Call& call) {
         const Id sum = overAllInputs(call, "add");
         return call.graph.apply("divide", {sum, call.graph.scalar(static_cast<float>(call.inputs.size()))});
       }}},
      {"Min", {[](Call& call) { return overAllInputs(call, "min"); }}},
      {"Mish", activation("mish")},
      {"Mod", {[](Call& call) { return binary(call.integer("fmod", 0) != 0 ? "remainder" : "modulo").lower(call); }}},
      {"Mul", binary("multiply")},
      {"Neg", activation("negate")},
      {"Not", activation("not")},
      {"Or", binary("max")},
      {"Pow", {lowerPow}},
      {"PRelu", binary("leaky")},
      {"Reciprocal", activation("reciprocal")},
      {"Relu", activation("relu")},
      {"Round", activation("round")},
      {"Selu", {[](Call& call) {
         const Id elu = activation("elu", {{"alpha", 1.67326319F}, {"", 1}}).lower(call);
         return call.graph.apply("multiply", {elu, call.parameter("gamma", 1.05070102F)});
       }}},
      {"Sigmoid", activation("sigmoid")},
      {"Sign", activation("sign")},
      {"Sin", activation("sin")},
      {"Softplus", activation("softplus")},
      {"Softsign", activation("softsign")},
      {"Sqrt", activation("sqrt")},
      {"Sub", binary("subtract")},
      {"Sum", {[](Call& call) { return overAllInputs(call, "add"); }}},
      {"Swish", {[](Call& call) {
         const Id scaled = activation("multiply", {{"alpha", 1}}).lower(call);
         return call.graph.apply("multiply", {call.in(0), call.graph.apply("sigmoid", {scaled})});
       }}},
      {"Tanh", activation("tanh")},
      {"ThresholdedRelu", activation("thresholded", {{"alpha", 1}})},
      {"Where", {[](Call& call) {
         return call.graph.apply("choose", {call.in(1), call.in(2), call.in(0)});
       }}},
      {"Xor", binary("unequal")},
  });
}

}  // namespace fragsight::nn::onnx
