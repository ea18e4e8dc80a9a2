#pragma once

#include "passes/core/pipeline.hpp"
#include "passes/nn/inference.hpp"

namespace fragsight {

struct NetworkSettings : NetworkOptions {
  std::optional<NetworkModel> model{};
  Names outputs{};
};

/// The pipeline that runs any network on pictures, and gives its outputs as textures.
const Spec& networkSpec();

}  // namespace fragsight
