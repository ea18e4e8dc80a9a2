#pragma once

#include "apps/training/examples.hpp"

namespace fragsight::training {

/// Learns the examples' objects against the rest of their images, and sets the threshold by cross-validation.
/// `design` comes from `fitDesign`. The same examples, options and device give the same model.
HogModel trainOnBoxes(const Context& context, const HogModel& design, std::span<const Example> examples,
                      const TrainerOptions& options);

/// Fewer than `usual` where there are so many boxes that their copies would only fill memory.
int jittersFor(std::span<const Example> examples, int usual);

}  // namespace fragsight::training
