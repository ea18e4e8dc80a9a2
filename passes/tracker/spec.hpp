#pragma once

#include <fragsight/tracker.hpp>

#include "passes/core/pipeline.hpp"

// This folder has the tracker's pipeline, and its method for flat objects: on-line boosting, after Miao, Wang and Lin.
// In each frame a `KeypointFinder` lists keypoints on the GPU, and a `Booster` scores them with each object's
// classifiers. A `Target` weighs those matches against an alignment of its `FirstView`, and learns from the result.
// The other method is in passes/correlation, and a `TrackedObject` chooses between them. docs/tracker.md has more.
namespace fragsight {

const Spec& trackSpec();

/// The settings are `TrackerOptions`.
std::unique_ptr<Pipeline> makeTrackerPipeline(const Spec& spec, const Context& context, Settings settings);

}  // namespace fragsight
