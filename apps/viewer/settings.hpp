#pragma once

#include <array>
#include <map>

#include <fragsight/detector.hpp>
#include <fragsight/face_detector.hpp>
#include <fragsight/limb_finder.hpp>
#include <fragsight/scene_classifier.hpp>
#include <fragsight/tracker.hpp>

namespace fragsight::viewer {

enum class Kind { People, Faces, Limbs, Track, Scenes, Detect, Shader };
inline constexpr std::array kKindNames{"people", "faces", "limbs", "track", "scenes", "detect", "shader"};
inline const char* nameOf(Kind kind) { return kKindNames[static_cast<int>(kind)]; }

struct HogChoice {
  std::optional<HogModel> model;
  DetectorOptions options;
};

/// The pipeline that runs, and what is set for each, so that switching away and back loses nothing.
struct Choices {
  Kind kind = Kind::People;
  Executor executor = Executor::Auto;
  Cuda cuda = Cuda::Auto;

  HogChoice people;  ///< Here, and for faces and scenes, no model means the default one.
  HogChoice detect;
  std::optional<FaceModel> faceModel;
  FaceOptions faces;
  LimbOptions limbs;
  TrackerOptions tracker;
  std::optional<SceneModel> sceneModel;
  std::filesystem::path shader;
  std::map<std::string, double> parameters;
  bool parametersAccepted = false;  ///< Once they have been, one that no longer applies is dropped and is no error.
};

struct Playback {
  std::optional<bool> playing;  ///< By default cameras and videos play, and images wait.
  bool loop = false;
  double framesPerSecond = 0;  ///< 0 for the input's own.
  cv::Size cameraSize;
};

struct Settings {
  Choices choices;
  std::string input = "camera:0";
  Playback playback;
  std::vector<Quad> objects;  ///< To track from the first frame.
  std::string inspected;      ///< A texture to show at first.
  cv::Size window{1280, 800};
  std::optional<float> scale;  ///< Of text and lines; by default the screen's.
  std::filesystem::path folder = ".";
  bool record = false;
  std::optional<int> frames;  ///< After which to quit.
};

}  // namespace fragsight::viewer
