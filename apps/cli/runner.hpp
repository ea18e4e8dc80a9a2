#pragma once

#include "apps/batch/pipeline.hpp"
#include "apps/batch/settings.hpp"
#include "apps/cli/commands.hpp"

namespace fragsight::cli {

/// What every command that works through images and video takes.
struct RunFlags {
  batch::Settings settings;
  EngineFlags engine;
  const CLI::App* command = nullptr;
};

void addRunFlags(CLI::App& command, RunFlags& flags);

/// One that admits the images that the flags do.
Context contextFor(const RunFlags& flags, Cuda cuda = Cuda::Off);

/// Throws if the run cannot start. `model`, if it names a file, joins the pipeline's.
ExitStatus runPipeline(const RunFlags& flags, batch::Pipeline pipeline, const std::string& model = {});

}  // namespace fragsight::cli
