#pragma once

#include <string>

#include "engine/handle.hpp"
#include "engine/shader_source.hpp"

namespace fragsight::engine {

/// With a vertex shader `source` is a fragment shader, and without one a compute shader. `name` is for messages.
/// If FRAGSIGHT_DUMP_SHADERS names a folder, each shader that compiles is also written there whole.
Handle compileProgram(Device& device, const std::string& name, const ShaderSource& source, const ShaderSource* vertex);

}  // namespace fragsight::engine
