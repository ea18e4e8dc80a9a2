#pragma once

#include "passes/core/pipeline.hpp"
#include "toolkit/following/follower.hpp"

namespace fragsight::following {

/// Whether its items are scored boxes without ids.
bool givesDetections(const Spec& spec);

/// The threshold in force. It and the next two require a pipeline that gives detections.
double thresholdOf(const Pipeline& pipeline);
/// A lower one, which keeps most of the detections that the detector doubts.
double weakThresholdOf(const Pipeline& pipeline);

std::vector<Detection> detectionsIn(const Result& result, const Schema& schema, std::span<const ObjectClass> classes);

std::vector<cv::Rect2f> boxesOf(std::span<const Detection> detections);

/// The spec's drawing of the items that have an id, each in its id's colour, under the overlay.
Drawing drawFollowed(const Spec& spec, const Result& result, cv::Size picture, const Followed& followed);

}  // namespace fragsight::following
