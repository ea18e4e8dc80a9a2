#pragma once

#include "apps/viewer/settings.hpp"

namespace fragsight::viewer {

/// Runs until the window is closed. Throws, before any window shows, if it cannot start.
/// False if an input could not be read, or a screenshot or recording could not be written.
bool run(const Settings& settings);

}  // namespace fragsight::viewer
