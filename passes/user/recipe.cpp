#include "passes/user/recipe.hpp"

#include <algorithm>

#include "passes/user/parameters.hpp"
#include "passes/user/tokens.hpp"

namespace fragsight::user {

int Recipe::textureIndex(std::string_view name) const {
  if (const auto pyramid = levelCounts.find(name); pyramid != levelCounts.end()) {
    fail(ErrorKind::Argument, "'{0}' is a pyramid; name one of its levels, from {0}0 to {0}{1}", name,
         pyramid->second - 1);
  }
  const auto found = std::ranges::find(textures, name, &TextureRecipe::name);
  if (found != textures.end()) return static_cast<int>(found - textures.begin());
  Names names(textures.size());
  std::ranges::transform(textures, names.begin(), &TextureRecipe::name);
  fail(ErrorKind::Argument, "there is no texture '{}'; {}", name, suggestion(name, names));
}

std::vector<std::string> Recipe::outputsFor(const std::optional<std::vector<std::string>>& chosen) const {
  if (!chosen) {
    const StepRecipe& last = steps.back();
    const TextureRecipe& made = textures[last.target + last.levels - 1];
    if (made.role != TextureRecipe::Role::List) return {made.name};
    // What a stage finds is drawn on the picture that it looked at, and points on the frame.
    const int seen = last.inputs.front().texture;
    return last.kind == StepRecipe::Kind::Stage && seen != kFrameTexture ? Names{textures[seen].name} : Names();
  }
  std::vector<std::string> distinct;
  for (const std::string& name : *chosen) {
    if (std::ranges::find(distinct, name) == distinct.end()) distinct.push_back(textures[textureIndex(name)].name);
  }
  return distinct;
}

std::vector<std::string> Recipe::furtherInputNames() const {
  Names names;
  for (const TextureRecipe& texture : textures) {
    if (texture.role == TextureRecipe::Role::Bound) names.push_back(texture.name);
  }
  return names;
}

void Recipe::requireFurtherInput(std::string_view name) const {
  const Names names = furtherInputNames();
  if (std::ranges::count(names, name) == 0)
    fail(ErrorKind::Argument, "there is no input '{}' besides the frame; {}", name, suggestion(name, names));
}

ShaderOptions Recipe::optionsThatSuit(ShaderOptions options) const {
  std::vector<ShaderParameter> trial = parameters;
  std::erase_if(options.parameters, [&](const auto& chosen) {
    try {
      setParameter(*this, trial, chosen.first, chosen.second);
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
  return needsHistory || std::ranges::any_of(textures, &TextureRecipe::remembered) || countsFrames(sharedCode) ||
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

}  // namespace fragsight::user
