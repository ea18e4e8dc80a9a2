#pragma once

#include <fragsight/detector.hpp>
#include <fragsight/face_detector.hpp>
#include <fragsight/limb_finder.hpp>
#include <fragsight/scene_classifier.hpp>
#include <fragsight/tracker.hpp>

#include "apps/batch/pipeline.hpp"

// The library's pipelines as the runner takes them. Each must outlive the result.
namespace fragsight::batch {

/// What the pipelines must allow, which is their default.
constexpr int kFramesInFlight = 3;

Pipeline pipelineOf(Detector& detector, const HogModel& model);
Pipeline pipelineOf(FaceDetector& detector);
Pipeline pipelineOf(LimbFinder& finder);
Pipeline pipelineOf(SceneClassifier& classifier, const SceneModel& model);
/// `addObjects` gets the first frame.
Pipeline pipelineOf(Tracker& tracker, std::function<std::vector<Track>(const cv::Mat&)> addObjects);

}  // namespace fragsight::batch
