#pragma once

#include <string>

#include "engine/handle.hpp"
#include "engine/shader_source.hpp"

namespace fragsight::engine {

/// With a vertex shader `source` is a fragment shader, and without one a compute shader. `name` is for messages.
/// If FRAGSIGHT_DUMP_SHADERS names a folder, each shader that compiles is also written there whole.
Handle compileProgram(Device& device, const std::string& name, const ShaderSource& source, const ShaderSource* vertex);

/// Returns the length with which a shader declares a uniform array. GL tells only `activeLength`, from which some
/// drivers drop the unused elements at the end and others do not.
int declaredLength(Device& device, const ShaderSource& source, bool fragment, const std::string& array,
                   int activeLength);

}  // namespace fragsight::engine
