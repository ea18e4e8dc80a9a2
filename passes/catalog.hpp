#pragma once

#include "passes/core/pipeline.hpp"

namespace fragsight {

/// Every pipeline, in the order in which the front ends offer them.
std::span<const Spec* const> catalog();

/// Throws if no pipeline has that name.
const Spec& specNamed(std::string_view name);

}  // namespace fragsight
