#pragma once

#include "engine/workspace.hpp"

namespace fragsight {

/// The macros that shaders/common/inputs.glsl expects.
inline engine::Defines inputDefines(const engine::Workspace& workspace) {
  return engine::Defines().flag("SOFTWARE", workspace.device().info().software);
}

}  // namespace fragsight
