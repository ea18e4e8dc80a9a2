#include "passes/nn/functions.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <stdexcept>
#include <string>

namespace fragsight::nn {
namespace {

float logistic(float a) { return 1 / (1 + std::exp(-a)); }
float softplus(float a) { return std::max(a, 0.0F) + std::log1p(std::exp(-std::abs(a))); }
float ramp(float a, float slope, float offset) { return std::min(std::max(a * slope + offset, 0.0F), 1.0F); }

// Each function's name, its GLSL, and its C++.
#define FUNCTION(name, glsl, host)                                                                                   \
  Function {                                                                                                         \
    name, glsl, [](float a, [[maybe_unused]] float b, [[maybe_unused]] float c) { return static_cast<float>(host); } \
  }

constexpr std::array kFunctions{
    FUNCTION("identity", "a", a),
    FUNCTION("add", "a + b", a + b),
    FUNCTION("subtract", "a - b", a - b),
    FUNCTION("multiply", "a * b", (a * b)),
    FUNCTION("divide", "snappedQuotient(a, b)", a / b),
    FUNCTION("quotient", "wholeQuotient(a, b)", std::trunc(1.0 * a / b)),
    FUNCTION("modulo", "moduloOf(a, b)", a - b * std::floor(1.0 * a / b)),
    FUNCTION("remainder", "remainderOf(a, b)", std::fmod(a, b)),
    FUNCTION("power", "power(a, b)", std::pow(a, b)),
    FUNCTION("max", "max(a, b)", std::max(a, b)),
    FUNCTION("min", "min(a, b)", std::min(a, b)),
    FUNCTION("clip", "min(max(a, b), c)", std::min(std::max(a, b), c)),
    FUNCTION("negate", "-a", -a),
    FUNCTION("square", "a * a", (a * a)),
    FUNCTION("abs", "abs(a)", std::abs(a)),
    FUNCTION("sign", "sign(a)", a == 0 ? 0 : std::copysign(1.0F, a)),
    FUNCTION("reciprocal", "1.0 / a", 1 / a),
    FUNCTION("sqrt", "sqrt(a)", std::sqrt(a)),
    FUNCTION("exp", "exp(a)", std::exp(a)),
    FUNCTION("log", "log(a)", std::log(a)),
    FUNCTION("sin", "sin(a)", std::sin(a)),
    FUNCTION("cos", "cos(a)", std::cos(a)),
    FUNCTION("atan", "atan(a)", std::atan(a)),
    FUNCTION("erf", "errorFunction(a)", std::erf(a)),
    FUNCTION("floor", "floor(a)", std::floor(a)),
    FUNCTION("ceil", "ceil(a)", std::ceil(a)),
    FUNCTION("round", "roundEven(a)", std::nearbyint(a)),
    FUNCTION("truncate", "trunc(a)", std::trunc(a)),
    FUNCTION("wholePart", "wholePart(a)", std::trunc(a)),
    FUNCTION("relu", "max(a, 0.0)", std::max(a, 0.0F)),
    FUNCTION("leaky", "mix(a, a * b, lessThan(a, vec4(0)))", a < 0 ? a * b : a),
    FUNCTION("elu", "mix(a, b * (exp(a / c) - 1.0), lessThan(a, vec4(0)))", a < 0 ? b * std::expm1(a / c) : a),
    FUNCTION("thresholded", "mix(vec4(0), a, greaterThan(a, b))", a > b ? a : 0),
    FUNCTION("sigmoid", "logistic(a)", logistic(a)),
    FUNCTION("silu", "a * logistic(a)", (a * logistic(a))),
    FUNCTION("hardSigmoid", "clamp(a * b + c, 0.0, 1.0)", ramp(a, b, c)),
    FUNCTION("hardSwish", "a * clamp(a * b + c, 0.0, 1.0)", (a * ramp(a, b, c))),
    FUNCTION("tanh", "boundedTanh(a)", std::tanh(a)),
    FUNCTION("softplus", "softplus(a)", softplus(a)),
    FUNCTION("softsign", "a / (1.0 + abs(a))", a / (1 + std::abs(a))),
    FUNCTION("mish", "a * boundedTanh(softplus(a))", (a * std::tanh(softplus(a)))),
    FUNCTION("gelu", "0.5 * a * (1.0 + errorFunction(0.70710678 * a))", 0.5 * a * (1 + std::erf(0.70710678 * a))),
    FUNCTION("geluByTanh", "a * logistic(1.59576912 * a * (1.0 + 0.044715 * a * a))",
             (a * logistic(1.59576912F * a * (1 + 0.044715F * a * a)))),
    FUNCTION("choose", "mix(b, a, notEqual(c, vec4(0)))", c != 0 ? a : b),
    FUNCTION("equal", "vec4(equal(a, b))", a == b),
    FUNCTION("unequal", "vec4(notEqual(a, b))", a != b),
    FUNCTION("less", "vec4(lessThan(a, b))", a < b),
    FUNCTION("lessOrEqual", "vec4(lessThanEqual(a, b))", a <= b),
    FUNCTION("greater", "vec4(greaterThan(a, b))", a > b),
    FUNCTION("greaterOrEqual", "vec4(greaterThanEqual(a, b))", a >= b),
    FUNCTION("not", "1.0 - a", 1 - a),
};
#undef FUNCTION

}  // namespace

const Function& functionNamed(std::string_view name) {
  const auto* found = std::ranges::find(kFunctions, name, &Function::name);
  if (found == kFunctions.end()) throw std::logic_error("there is no function " + std::string(name));
  return *found;
}

}  // namespace fragsight::nn
