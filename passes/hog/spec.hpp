#pragma once

#include <fragsight/detector.hpp>

#include "passes/core/pipeline.hpp"

// This folder finds objects with histograms of oriented gradients and a linear SVM, after Zhang and Nevatia. A
// `HogScanner` runs the pyramid, the features, the classifier and the search for peaks on the GPU. The host then does
// non-maximum suppression. docs/internals/detector.md gives the formulas.
namespace fragsight {

struct HogSettings : DetectorOptions {
  std::optional<HogModel> model{};
};

/// It takes "default", "paper" or a path.
HogModel hogModelNamed(const std::string& name);

const Spec& peopleSpec();
const Spec& detectSpec();

std::unique_ptr<Pipeline> makeHogPipeline(const Spec& spec, const Context& context, Settings settings);

}  // namespace fragsight
