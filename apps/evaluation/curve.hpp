#pragma once

#include <opencv2/core/types.hpp>
#include <optional>
#include <span>
#include <vector>

#include "apps/labels/truth.hpp"

namespace fragsight::evaluation {

struct Found {
  cv::Rect2d box;
  double score;
};

/// One image's truth, and what a detector made of it.
struct Trial {
  std::vector<labels::Label> truth;
  std::vector<Found> found;
};

struct MatchRule {
  double overlap = 0.5;            ///< The least intersection over union.
  std::optional<double> aspect{};  ///< If set, every box first gets this width for its height, about its centre.
};

/// What is counted with the threshold at `score`.
struct CurvePoint {
  double score;
  int hits;
  int falsePositives;

  [[nodiscard]] double precision() const { return static_cast<double>(hits) / (hits + falsePositives); }
};

struct Suggestion {
  double threshold;
  CurvePoint point;
};

double intersectionOverUnion(const cv::Rect2d& left, const cv::Rect2d& right);

/// Hits against false positives, as the threshold falls.
class Curve {
 public:
  /// Detections, best first, each take the free object that they overlap most. `unseenObjects` are missed objects in
  /// images that are not among the trials.
  Curve(std::span<const Trial> trials, const MatchRule& rule, int unseenObjects = 0);

  [[nodiscard]] const std::vector<CurvePoint>& points() const { return points_; }
  [[nodiscard]] int images() const { return images_; }
  [[nodiscard]] int objects() const { return objects_; }
  [[nodiscard]] double recall(const CurvePoint& point) const { return static_cast<double>(point.hits) / objects_; }
  [[nodiscard]] double falsePerImage(const CurvePoint& point) const {
    return static_cast<double>(point.falsePositives) / images_;
  }

  /// The area under precision against recall, each precision raised to the best at that recall or more.
  [[nodiscard]] double averagePrecision() const;
  /// The geometric mean of the miss rate at nine points from 0.01 to 1 false positives an image.
  [[nodiscard]] double logAverageMissRate() const;
  /// The lowest threshold that gives no more false positives than this.
  [[nodiscard]] std::optional<CurvePoint> within(double falsePositives) const;
  /// The point with the best F1, and a threshold halfway from its score to the next one down, or to `floor` if there
  /// is none. Nothing if no object is found.
  [[nodiscard]] std::optional<Suggestion> suggest(double floor) const;

 private:
  std::vector<CurvePoint> points_;
  int images_;
  int objects_;
};

}  // namespace fragsight::evaluation
