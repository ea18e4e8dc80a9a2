#pragma once

#include <fragsight/shader_pipeline.hpp>

#include "apps/batch/pipeline.hpp"

namespace fragsight::regression {

/// What `fragsight shader run` takes beyond the batch runner's own options.
struct ShaderRunSettings {
  std::string file;
  std::vector<std::string> assignments;  ///< Each NAME=VALUE.
  std::vector<std::string> png;          ///< This and the next are the textures to save.
  std::vector<std::string> npy;
  bool timed = false;
  bool oneSequence = false;
};

/// Each is NAME=VALUE, as `--set` takes it.
std::map<std::string, double> parseAssignments(const std::vector<std::string>& assignments);

/// Loads the file, for the batch runner. If no texture is named, the file's last one is saved as PNG.
batch::Pipeline shaderPipelineOf(const Context& context, Executor executor, const ShaderRunSettings& settings);

}  // namespace fragsight::regression
