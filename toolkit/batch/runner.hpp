#pragma once

#include "toolkit/batch/settings.hpp"
#include "toolkit/batch/task.hpp"

// This folder runs any pipeline over many images and videos. A `Reader` decodes ahead on other threads, `run` keeps the
// pipeline's frames in flight, and a `Writer` draws and writes the results in order. A `Journal` lets a run be resumed.
namespace fragsight::batch {

/// Takes the inputs through the pipeline to the outputs, in order. The pipeline works on the calling thread, while
/// others decode the frames ahead of it, and draw and write those behind.
/// True if all went well. Throws if the run cannot start. SIGINT and SIGTERM end it after the frames under way.
bool run(const Settings& settings, Pipeline& pipeline);

}  // namespace fragsight::batch
