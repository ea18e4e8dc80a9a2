#pragma once

#include <fragsight/limb_finder.hpp>

#include "passes/core/pipeline.hpp"

// This folder finds limb-like bars, after Bruyns and Feldman. A `LimbSearch` convolves the picture with
// rotated edge masks by FFT, and lists the maxima on the GPU. `selectLimbs` then does non-maximum suppression on the
// host. docs/internals/limbs.md gives the method.
namespace fragsight {

const Spec& limbsSpec();

/// The settings are `LimbOptions`.
std::unique_ptr<Pipeline> makeLimbPipeline(const Spec& spec, const Context& context, Settings settings);

}  // namespace fragsight
