#pragma once

#include <fragsight/detector.hpp>
#include <fragsight/face_detector.hpp>
#include <fragsight/limb_finder.hpp>
#include <fragsight/scene_classifier.hpp>
#include <fragsight/tracker.hpp>

#include "apps/cli/commands.hpp"

// Each pipeline's own options, which its command shares with `view`. They are defined in that command's file.
namespace fragsight::cli {

void addDetectorFlags(CLI::App& command, DetectorOptions& detector);
void addFaceFlags(CLI::App& command, std::string& model, FaceOptions& detector);
void addLimbFlags(CLI::App& command, LimbOptions& finder);
void addTrackerFlags(CLI::App& command, TrackerOptions& tracker);
void addSceneFlags(CLI::App& command, std::string& model);

// These take what --model does.
HogModel hogModelNamed(const std::string& name);
FaceModel faceModelNamed(const std::string& name);
SceneModel sceneModelNamed(const std::string& name);

/// A --box or a --quad.
struct Outline {
  std::string asTyped;
  Quad quad;
};

/// In the order given, which is that of their ids.
std::vector<Outline> outlinesOf(const CLI::App& command);

}  // namespace fragsight::cli
