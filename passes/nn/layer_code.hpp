#pragma once

#include "passes/nn/shader_writer.hpp"

namespace fragsight::nn {

/// The whole shader of a layer.
Code codeFor(const Graph& graph, const Fusion& fusion, const Target& target, const Layer& layer);

/// A pass whose file reads stored tensors. For each it has `float tensor<i>(int index)`, in plain order, and for images
/// also `Group tensor<i>Group(int image, int group, ivec2 p)`.
Code codeForReading(const Graph& graph, const Fusion& fusion, const Target& target, std::span<const Id> tensors,
                    const std::string& file);

}  // namespace fragsight::nn
