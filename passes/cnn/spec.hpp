#pragma once

#include <fragsight/face_detector.hpp>

#include "passes/core/pipeline.hpp"

// This folder finds faces and their pose with a convolutional network, after Nasse, Thurau and Fink. A
// `NetworkScanner` runs the network over a whole pyramid, as GLSL passes or as CUDA kernels, and lists the windows that
// look like a face. The host groups those into faces. docs/internals/faces.md describes the networks.
namespace fragsight {

struct FaceSettings : FaceOptions {
  std::optional<FaceModel> model{};
};

const Spec& facesSpec();

std::unique_ptr<Pipeline> makeFacePipeline(const Spec& spec, const Context& context, Settings settings);

}  // namespace fragsight
