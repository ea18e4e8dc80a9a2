#pragma once

#include "apps/viewer/selection.hpp"
#include "toolkit/batch/settings.hpp"

namespace fragsight::viewer {

struct Playback {
  std::optional<bool> playing;  ///< By default cameras and videos play, and images wait.
  bool loop = false;
  double framesPerSecond = 0;  ///< It is 0 for the input's own rate.
  cv::Size cameraSize;
};

/// What the command line asks of the viewer.
struct ViewerOptions {
  Selection selection;
  std::string input = "camera:0";
  cv::Size blankSize;  ///< Unless it is empty, a black picture of this size takes the input's place.
  std::map<std::string, std::string> boundInputs;  ///< These are the paths of a shader's further inputs, by name.
  Playback playback;
  std::vector<batch::Outline> objects;
  following::Options following;
  std::string inspected;  ///< This texture is shown at first.
  cv::Size window{1280, 800};
  std::optional<float> scale;  ///< It sizes text and lines. By default it is the screen's.
  std::filesystem::path folder = ".";
  bool record = false;
  std::optional<int> frames;  ///< The viewer quits after this many.
};

}  // namespace fragsight::viewer
