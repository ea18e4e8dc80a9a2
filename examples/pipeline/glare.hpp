#pragma once

#include "passes/core/pipeline.hpp"

// This folder is a whole pipeline, to copy into passes/ as docs/architecture.md says. It reports the cells of a grid
// that are brighter than a threshold.
namespace fragsight {

const Spec& glareSpec();

}  // namespace fragsight
