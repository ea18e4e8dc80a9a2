#include "passes/user/recipe.hpp"

#include <algorithm>
#include <cmath>

#include "passes/user/code_checks.hpp"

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

std::vector<std::string> Recipe::outputsFor(const std::optional<std::vector<std::string>>& chosen) const {
  if (!chosen) return {textures[steps.back().target + steps.back().levels - 1].name};
  std::vector<std::string> distinct;
  for (const std::string& name : *chosen) {
    if (std::ranges::find(distinct, name) == distinct.end()) distinct.push_back(textures[textureIndex(name)].name);
  }
  return distinct;
}

ShaderOptions Recipe::optionsThatSuit(ShaderOptions options) const {
  std::vector<ShaderParameter> trial = parameters;
  std::erase_if(options.parameters, [&](const auto& chosen) {
    try {
      setParameter(trial, chosen.first, chosen.second);
      return false;
    } catch (const Error&) {
      return true;
    }
  });
  if (!options.outputs) return options;
  std::erase_if(*options.outputs, [&](const std::string& name) {
    return std::ranges::find(textures, name, &TextureRecipe::name) == textures.end();
  });
  return options;
}

bool Recipe::usesHistory() const {
  const auto countsFrames = [](const engine::SourceLines& code) { return mentions(code, "frameIndex"); };
  return std::ranges::any_of(textures, &TextureRecipe::remembered) || countsFrames(sharedCode) ||
         std::ranges::any_of(steps, countsFrames, &StepRecipe::code);
}

std::vector<std::string> Recipe::passNames() const {
  std::vector<std::string> names;
  names.reserve(order.size());
  for (const int index : order) names.push_back(steps[index].name);
  return names;
}

std::vector<std::string> Recipe::resultNames() const {
  std::vector<std::string> names;
  for (const int index : order) {
    const StepRecipe& step = steps[index];
    for (int level = 0; level < step.levels; ++level) names.push_back(textures[step.target + level].name);
  }
  return names;
}

std::vector<std::string> Recipe::textureNames() const {
  std::vector<std::string> names;
  for (const TextureRecipe& texture : textures) {
    if (texture.step < 0) names.push_back(texture.name);
  }
  std::ranges::move(resultNames(), std::back_inserter(names));
  return names;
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
