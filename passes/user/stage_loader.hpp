#pragma once

#include <filesystem>
#include <set>

#include "passes/user/recipe.hpp"

namespace fragsight::user {

/// Finds each stage in the catalogue, sets its options and loads its model, none of which needs a device. `sought`
/// gains the files that they read. With `nested`, the recipe is itself that of a stage.
void loadStages(Recipe& recipe, bool nested, std::set<std::filesystem::path>& sought);

}  // namespace fragsight::user
