#pragma once

#include <span>

#include "passes/core/option.hpp"
#include "passes/user/recipe.hpp"

// Every parameter is one number. A vector `tint` is the parameters `tint[0]`, `tint[1]` and so on, so that the front
// ends need know of nothing else.
namespace fragsight::user {

/// Adds the uniform, and a parameter for each of its numbers. One value stands for all, or for a matrix's diagonal.
/// The ranges are used in turn.
void addParameter(Recipe& recipe, UniformRecipe uniform, Numbers values, const std::vector<Range>& ranges = {{}},
                  const std::string& description = {});

/// What `setParameter` takes for all the numbers of a uniform. With several, the first is `NAME[]`, which only checks
/// how many there are.
NamedNumbers assignmentsFor(const std::string& name, std::span<const double> values);

/// Throws unless there is such a parameter and the value suits it. `parameters` are the recipe's, or a copy of them.
void setParameter(const Recipe& recipe, std::vector<ShaderParameter>& parameters, std::string_view name, double value);

}  // namespace fragsight::user
