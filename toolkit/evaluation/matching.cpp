#include "toolkit/evaluation/matching.hpp"

#include <algorithm>
#include <cmath>

#include "engine/fail.hpp"
#include "toolkit/evaluation/box_tree.hpp"

namespace fragsight::evaluation {
namespace {

bool excuses(BoxRole role, const cv::Rect2d& label, const cv::Rect2d& box, const MatchRule& rule) {
  if (role == BoxRole::Crowd) return intersection(box, label) >= rule.minIou * box.area();
  return role == BoxRole::Ignored && intersectionOverUnion(box, label) >= rule.minIou;
}

}  // namespace

double intersection(const cv::Rect2d& left, const cv::Rect2d& right) {
  const double width = std::min(left.br().x, right.br().x) - std::max(left.x, right.x);
  const double height = std::min(left.br().y, right.br().y) - std::max(left.y, right.y);
  return std::max(width, 0.0) * std::max(height, 0.0);
}

cv::Rect2d reshaped(const cv::Rect2d& box, const MatchRule& rule) {
  if (!rule.aspect) return box;
  const double width = *rule.aspect * box.height;
  return {box.x + (box.width - width) / 2, box.y, width, box.height};
}

double intersectionOverUnion(const cv::Rect2d& left, const cv::Rect2d& right) {
  const double shared = intersection(left, right);
  return shared > 0 ? shared / (left.area() + right.area() - shared) : 0;
}

void checkRule(const MatchRule& rule) {
  requireRange("--iou", rule.minIou, 0.01, 1);
  requireRange("--aspect", rule.aspect.value_or(1), 0.01, 100);
}

std::vector<MatchedDetection> match(const DetectionTrial& trial, const MatchRule& rule) {
  std::vector<cv::Rect2d> truth;
  truth.reserve(trial.truth.size());
  for (const LabelledBox& label : trial.truth)
    truth.push_back(label.role == BoxRole::Crowd ? label.box : reshaped(label.box, rule));
  const BoxTree tree(truth);
  std::vector<bool> taken(truth.size());
  std::vector<ScoredBox> ranked = trial.detections;
  for (const ScoredBox& detection : ranked) {
    if (!std::isfinite(detection.score))
      fail(ErrorKind::Argument, "a detection's score is {}; it must be finite", detection.score);
  }
  std::ranges::stable_sort(ranked, std::greater(), &ScoredBox::score);
  std::vector<MatchedDetection> matches;
  for (const ScoredBox& detection : ranked) {
    const cv::Rect2d box = reshaped(detection.box, rule);
    std::size_t best = truth.size();
    double bestOverlap = rule.minIou;
    bool excused = false;
    tree.forEachTouching(box, [&](std::size_t i) {
      if (rule.byClass && trial.truth[i].className != detection.className) return;
      excused = excused || excuses(trial.truth[i].role, truth[i], box, rule);
      if (trial.truth[i].role != BoxRole::Object || taken[i]) return;
      const double overlap = intersectionOverUnion(box, truth[i]);
      // Of equal overlaps the earliest object wins, whatever the tree's order.
      if (overlap < bestOverlap || (overlap == bestOverlap && i > best) || std::isnan(overlap)) return;
      best = i;
      bestOverlap = overlap;
    });
    if (best != truth.size()) {
      taken[best] = true;
      matches.push_back({detection.score, true});
    } else if (!excused) {
      matches.push_back({detection.score, false});
    }
  }
  return matches;
}

}  // namespace fragsight::evaluation
