#pragma once

#include "apps/batch/pipeline.hpp"
#include "apps/batch/settings.hpp"

namespace fragsight::batch {

/// Takes the inputs through the pipeline to the outputs, in order. The pipeline works on the calling thread, while
/// others decode the frames ahead of it, and draw and write those behind.
/// True if all went well. Throws if the run cannot start. SIGINT and SIGTERM end it after the frames under way.
bool run(const Settings& settings, const Pipeline& pipeline);

}  // namespace fragsight::batch
