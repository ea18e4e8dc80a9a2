#pragma once

#include <fragsight/pose_estimator.hpp>

#include "passes/objects/spec.hpp"

// This folder finds the keypoints of people's bodies. A pipeline of another folder finds the people, and `MoveNet`
// looks at a square around each. With a model that does both, that other pipeline is all. See docs/pose.md.
namespace fragsight {

/// The inherited options are for whichever model finds the people.
struct PoseSettings : ObjectSettings {
  PeopleModel detector{};
  bool wholePicture = false;
};

/// The pipeline that finds the people, and its settings.
struct PeopleStage {
  const Spec* spec = nullptr;  ///< It is null if each picture is one person.
  Settings settings{};
};

/// Throws if the model gives no pose, or if an option does not suit the detector.
PeopleStage peopleStageOf(const PoseSettings& settings);

const Spec& poseSpec();

std::unique_ptr<Pipeline> makePosePipeline(const Spec& spec, const Context& context, Settings settings);

}  // namespace fragsight
