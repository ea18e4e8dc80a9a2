#pragma once

#include <span>

#include <fragsight/detector.hpp>
#include <fragsight/face_detector.hpp>
#include <fragsight/limb_finder.hpp>
#include <fragsight/scene_classifier.hpp>
#include <fragsight/tracker.hpp>

namespace fragsight::media {

/// A BGR copy of a grey or BGR image, to draw on.
cv::Mat colourCopy(const cv::Mat& image);

/// Each box with its score.
void drawDetections(cv::Mat& picture, std::span<const Detection> detections);

/// Each box with its score, and the head's axes: red to its own left, green to its crown, and a yellow arrow ahead.
void drawFaces(cv::Mat& picture, std::span<const Face> faces);

/// Each limb as an oriented rectangle: the best bold and red, and weaker ones fainter, through yellow to blue.
/// One that lies under a better one is faintest.
void drawLimbs(cv::Mat& picture, std::span<const Limb> limbs);

/// Each object in a colour of its own: its quad with a mark on the first corner, its keypoints, its id and confidence.
/// A lost one is thin and grey, where it was last seen.
void drawTracks(cv::Mat& picture, std::span<const Track> tracks);

/// The three best categories with their scores, in the top-left corner.
void drawScene(cv::Mat& picture, const Scene& scene, std::span<const std::string> categories);

}  // namespace fragsight::media
