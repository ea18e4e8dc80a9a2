#pragma once

#include <fragsight/network.hpp>

#include "passes/core/spec.hpp"

// The options that the pipelines on networks share. Each spec binds them to its own members.
namespace fragsight::nn {

Option pixelsOption();
Option orderOption();
Option precisionOption();
Option inputSizeOption(std::string help);

/// The `Spec::model` of a pipeline that keeps a network in the member `model` of `Own`.
template <typename Own>
ModelSpec networkModelSpec(std::string help) {
  return bound<Own>(
      {"NetworkModel", std::move(help)}, +[](const std::string& path) { return NetworkModel::load(path); });
}

}  // namespace fragsight::nn
