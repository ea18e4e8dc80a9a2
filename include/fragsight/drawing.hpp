#pragma once

#include <span>

#include <fragsight/detector.hpp>
#include <fragsight/face_detector.hpp>
#include <fragsight/limb_finder.hpp>
#include <fragsight/object_detector.hpp>
#include <fragsight/scene_classifier.hpp>
#include <fragsight/tracker.hpp>

// These draw results as `--draw` and the viewer do. Each throws unless the picture is 8-bit BGR.
namespace fragsight {

/// Draws each object's box and score on a BGR picture.
FRAGSIGHT_EXPORT void draw(cv::Mat& picture, std::span<const Detection> detections);

/// Draws each object's box, class and score on a BGR picture, with a face's landmarks or a body's skeleton.
FRAGSIGHT_EXPORT void draw(cv::Mat& picture, std::span<const DetectedObject> objects);

/// Draws each face's box and score on a BGR picture, with the head's axes: red to its own left, green to its crown and
/// yellow ahead.
FRAGSIGHT_EXPORT void draw(cv::Mat& picture, std::span<const Face> faces);

/// Draws each limb as a rectangle on a BGR picture. The limbs must be best first. The best is red, and weaker ones are
/// fainter, through yellow to blue.
FRAGSIGHT_EXPORT void draw(cv::Mat& picture, std::span<const Limb> limbs);

/// Draws each object's quad, keypoints, id and confidence on a BGR picture. A lost object is thin and grey.
FRAGSIGHT_EXPORT void draw(cv::Mat& picture, std::span<const Track> tracks);

/// Writes the three best categories and their scores in a BGR picture's corner. `model` is the one that gave the scene.
FRAGSIGHT_EXPORT void draw(cv::Mat& picture, const Scene& scene, const SceneModel& model);

}  // namespace fragsight
