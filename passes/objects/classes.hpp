#pragma once

#include "passes/objects/spec.hpp"

namespace fragsight {

/// COCO's 80 classes, in the order of their ids.
Names cocoNames();

/// Those of the model's classes that the settings ask for. Throws if the model lacks one.
std::vector<ObjectClass> reportedClasses(const Names& names, const ObjectSettings& settings);

}  // namespace fragsight
