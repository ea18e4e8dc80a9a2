#pragma once

#include <string>
#include <string_view>

#include <fragsight/face_detector.hpp>
#include <fragsight/hog_model.hpp>
#include <fragsight/scene_classifier.hpp>

// What `load` reads and `save` writes, for models that travel without a file.
namespace fragsight {

HogModel decodeHogModel(std::string_view bytes);
FaceModel decodeFaceModel(std::string_view bytes);
SceneModel decodeSceneModel(std::string_view bytes);

std::string bytesOf(const HogModel& model);
std::string bytesOf(const SceneModel& model);

}  // namespace fragsight
