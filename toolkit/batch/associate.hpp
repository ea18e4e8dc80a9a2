#pragma once

#include "toolkit/batch/settings.hpp"

namespace fragsight::batch {

/// `fragsight associate`. Of the settings it takes the one input, the output with its format, the summary, the frame
/// rate and those for following. Throws if it cannot start, and returns false if it was cut short.
bool associate(const Settings& settings, float threshold);

}  // namespace fragsight::batch
