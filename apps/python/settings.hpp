#pragma once

#include "apps/python/options.hpp"
#include "passes/core/spec.hpp"

namespace fragsight::python {

/// Turns keywords into settings, and reads their source. It checks types, and leaves ranges to `makePipeline`.
Settings readSettings(const Spec& spec, const Options& options);

}  // namespace fragsight::python
