#pragma once

#include "passes/core/pipeline.hpp"

namespace fragsight {

/// Every pipeline, in the order in which the front ends offer them. Of two that can take the same network, the later
/// is the more particular.
std::span<const Spec* const> catalog();

/// Those that have a command of their own.
std::vector<const Spec*> commands();

/// The pipeline that the command runs when its model is a network, or null if that is no other.
const Spec* variantOf(const Spec& command);

/// Throws if no pipeline has that name.
const Spec& specNamed(std::string_view name);

}  // namespace fragsight
