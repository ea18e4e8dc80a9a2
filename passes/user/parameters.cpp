#include "passes/user/parameters.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "passes/user/dialects/dialects.hpp"

namespace fragsight::user {
namespace {

constexpr std::size_t kMaxUniforms = 256;
constexpr std::size_t kMaxNumbers = 4096;

std::string_view uniformOf(std::string_view parameter) { return parameter.substr(0, parameter.find('[')); }

std::pair<ShaderParameter::Type, Range> limitsOf(engine::UniformKind kind) {
  using Type = ShaderParameter::Type;
  constexpr double kLargestInt = std::numeric_limits<int>::max();
  constexpr double kLargestFloat = std::numeric_limits<float>::max();
  if (kind == engine::UniformKind::Bool) return {Type::Bool, {0, 1}};
  if (kind == engine::UniformKind::Int) return {Type::Int, {-kLargestInt, kLargestInt}};
  if (kind == engine::UniformKind::Unsigned) return {Type::Int, {0, std::numeric_limits<std::uint32_t>::max()}};
  return {Type::Float, {-kLargestFloat, kLargestFloat}};
}

Numbers spreadOver(const GlslType& type, double value) {
  Numbers values(type.numbers(), value);
  for (int i = 0; type.columns > 1 && i < type.numbers(); ++i) {
    if (i % type.rows != i / type.rows % type.columns) values[i] = 0;
  }
  return values;
}

void assign(ShaderParameter& parameter, double value) {
  requireRange(parameter.name.c_str(), value, parameter.lowest, parameter.highest);
  if (parameter.type != ShaderParameter::Type::Float && value != std::floor(value)) {
    fail(ErrorKind::Argument, "{} is {:g}; it must be {}", parameter.name, value,
         parameter.type == ShaderParameter::Type::Int ? "a whole number" : "true or false");
  }
  parameter.value = value;
}

}  // namespace

void addParameter(Recipe& recipe, UniformRecipe uniform, Numbers values, const std::vector<Range>& ranges,
                  const std::string& description) {
  const auto& [place, name, type, first] = uniform;
  if (recipe.uniforms.size() == kMaxUniforms || recipe.parameters.size() + type.numbers() > kMaxNumbers)
    place.fail("the limit is {} parameters, of {} numbers in all; put the values in a lookup", kMaxUniforms,
               kMaxNumbers);
  if (values.size() == 1) values = spreadOver(type, values.front());
  if (std::ssize(values) != type.numbers())
    place.fail("'{}' takes {} numbers, and has {}; give one, or all", name, type.numbers(), values.size());
  uniform.first = static_cast<int>(recipe.parameters.size());
  const auto [scalar, limits] = limitsOf(type.kind);
  for (std::size_t i = 0; i < values.size(); ++i) {
    const double lowest = std::max(ranges[i % ranges.size()].lowest, limits.lowest);
    const double highest = std::min(ranges[i % ranges.size()].highest, limits.highest);
    if (lowest > highest) place.fail("the range of '{}' is empty; put its lower end first", name);
    recipe.parameters.push_back({type.isScalar() ? name : fmt::format("{}[{}]", name, i), scalar, values[i], values[i],
                                 lowest, highest, description});
    place.answerFor([&] { assign(recipe.parameters.back(), values[i]); });
  }
  recipe.uniforms.push_back(std::move(uniform));
}

NamedNumbers assignmentsFor(const std::string& name, std::span<const double> values) {
  if (values.size() == 1) return {{name, values.front()}};
  NamedNumbers assignments{{name + "[]", static_cast<double>(values.size())}};
  assignments.reserve(values.size() + 1);
  for (std::size_t i = 0; i < values.size(); ++i) assignments.emplace_back(fmt::format("{}[{}]", name, i), values[i]);
  return assignments;
}

void setParameter(const Recipe& recipe, std::vector<ShaderParameter>& parameters, std::string_view name, double value) {
  const auto found = std::ranges::find(parameters, name, &ShaderParameter::name);
  if (found != parameters.end()) return assign(*found, value);
  const std::string_view uniform = uniformOf(name);
  const auto isPart = [uniform](const ShaderParameter& one) { return uniformOf(one.name) == uniform; };
  const auto count = std::ranges::count_if(parameters, isPart);
  if (count == 0) {
    if (recipe.fragment) recipe.fragment->requireNotFed(uniform);
    Names names;
    for (const ShaderParameter& one : parameters) {
      if (names.empty() || names.back() != uniformOf(one.name)) names.emplace_back(uniformOf(one.name));
    }
    fail(ErrorKind::Argument, "there is no parameter '{}'; {}", uniform, suggestion(uniform, names));
  }
  if (count == 1 && name == uniform) return assign(*std::ranges::find_if(parameters, isPart), value);
  if (count == 1) fail(ErrorKind::Argument, "{} takes one number, such as 2.5", uniform);
  if (!name.ends_with("[]") || value != static_cast<double>(count)) {
    fail(ErrorKind::Argument, "{0} takes {1} numbers; give them with commas, or one as {0}[0] to {0}[{2}]", uniform,
         count, count - 1);
  }
}

}  // namespace fragsight::user
