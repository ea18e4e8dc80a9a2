#pragma once

#include <fragsight/evaluation.hpp>

// This folder implements <fragsight/evaluation.hpp>. evaluate.cpp pairs results with labels, this file matches one
// image's boxes, curve.cpp turns the matches into figures, and plot.cpp draws them. coco_scores.cpp follows
// COCO's own rules. json_lines.hpp has the input and output of `fragsight eval`.
namespace fragsight::evaluation {

/// Not cv::Rect's own, whose order of operations can put an exact half on the other side of the limit.
double intersection(const cv::Rect2d& left, const cv::Rect2d& right);
double intersectionOverUnion(const cv::Rect2d& left, const cv::Rect2d& right);

/// The box with the rule's aspect, if it has one.
cv::Rect2d reshaped(const cv::Rect2d& box, const MatchRule& rule);

/// Throws, naming the flag and its range, if a value is outside it.
void checkRule(const MatchRule& rule);

struct MatchedDetection {
  double score;
  bool truePositive;
};

/// Matches greedily, from the best score down. Detections on ignored boxes and crowds are left out.
std::vector<MatchedDetection> match(const DetectionTrial& trial, const MatchRule& rule);

}  // namespace fragsight::evaluation
