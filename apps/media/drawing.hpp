#pragma once

#include <span>

#include <fragsight/detector.hpp>
#include <fragsight/face_detector.hpp>
#include <fragsight/limb_finder.hpp>
#include <fragsight/scene_classifier.hpp>
#include <fragsight/tracker.hpp>

namespace fragsight::media {

// The shapes and colours, which the viewer draws too. Colours are BGR.

inline const cv::Scalar kGreen(80, 230, 40);
inline const cv::Scalar kRed(60, 60, 255);
inline const cv::Scalar kYellow(0, 230, 255);

struct HeadAxes {
  cv::Point2f centre, left, crown, ahead;
};
HeadAxes axesOf(const Face& face);

struct Ink {
  cv::Scalar colour;
  double opacity = 1;
};
Quad outlineOf(const Limb& limb);
std::vector<Ink> inksOf(std::span<const Limb> limbs, cv::Size picture);

cv::Scalar colourOf(const Track& track);
std::string labelOf(const Track& track);

/// The indices of the categories.
std::vector<int> bestFirst(const Scene& scene);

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
