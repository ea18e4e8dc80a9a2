#include "passes/user/recipe.hpp"

#include <algorithm>
#include <cmath>

namespace fragsight::user {
namespace {

template <typename Named>
int indexOf(const std::vector<Named>& all, std::string_view name, const char* what) {
  const auto found = std::ranges::find(all, name, &Named::name);
  if (found != all.end()) return static_cast<int>(found - all.begin());
  std::vector<std::string> names;
  names.reserve(all.size());
  for (const Named& named : all) names.push_back(named.name);
  fail(ErrorKind::Argument, "there is no {} '{}'; {}", what, name, suggestion(name, names));
}

}  // namespace

int Recipe::textureIndex(std::string_view name) const {
  const auto pyramid = std::ranges::find(steps, name, &StepRecipe::name);
  if (pyramid != steps.end() && pyramid->kind == StepRecipe::Kind::Pyramid) {
    fail(ErrorKind::Argument, "'{0}' is a pyramid; name one of its levels, from {0}0 to {0}{1}", name,
         pyramid->levels - 1);
  }
  return indexOf(textures, name, "texture");
}

void setParameter(std::vector<ShaderParameter>& parameters, std::string_view name, double value) {
  ShaderParameter& parameter = parameters[indexOf(parameters, name, "parameter")];
  requireRange(parameter.name.c_str(), value, parameter.lowest, parameter.highest);
  if (parameter.type != ShaderParameter::Type::Float && value != std::floor(value)) {
    fail(ErrorKind::Argument, "{} is {:g}; it must be {}", name, value,
         parameter.type == ShaderParameter::Type::Int ? "a whole number" : "true or false");
  }
  parameter.value = value;
}

}  // namespace fragsight::user
