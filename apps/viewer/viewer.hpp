#pragma once

#include "apps/viewer/options.hpp"

// This folder is `fragsight view`. A `Session` takes frames from a `Feed` and runs the pipeline of its `Selection` on
// them. In the `Window`, the `Painter` shows the texture that the `Inspector` chose, the `Overlay` draws the result,
// and the `Panel` holds the widgets. viewer.cpp has the main loop and the keys. All that they know of a pipeline comes
// from its spec, so a new one in the catalogue needs no change here.
namespace fragsight::viewer {

/// Runs until the window is closed. Throws, before any window shows, if it cannot start.
/// Returns false if an input could not be read, or a screenshot or recording could not be written.
bool run(const ViewerOptions& options);

}  // namespace fragsight::viewer
