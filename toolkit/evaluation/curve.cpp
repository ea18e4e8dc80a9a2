#include <algorithm>
#include <cmath>

#include "engine/fail.hpp"
#include "toolkit/evaluation/matching.hpp"

namespace fragsight {

DetectionCurve::DetectionCurve(std::span<const DetectionTrial> trials, const MatchRule& rule, int missedElsewhere)
    : images_(static_cast<int>(trials.size())), objects_(missedElsewhere) {
  evaluation::checkRule(rule);
  requireAtLeast("missedElsewhere", missedElsewhere, 0);
  std::vector<evaluation::MatchedDetection> matches;
  for (const DetectionTrial& trial : trials) {
    objects_ += static_cast<int>(std::ranges::count(trial.truth, BoxRole::Object, &LabelledBox::role));
    std::ranges::copy(evaluation::match(trial, rule), std::back_inserter(matches));
  }
  std::ranges::sort(matches, std::greater(), &evaluation::MatchedDetection::score);
  CurvePoint point;
  for (const auto& [score, truePositive] : matches) {
    point.score = score;
    if (truePositive) {
      ++point.truePositives;
    } else {
      ++point.falsePositives;
    }
    // No threshold parts equal scores.
    if (!points_.empty() && points_.back().score == score) points_.pop_back();
    points_.push_back(point);
  }
}

double DetectionCurve::recall(const CurvePoint& point) const {
  return objects_ == 0 ? 0 : static_cast<double>(point.truePositives) / objects_;
}

double DetectionCurve::falsePositivesPerImage(const CurvePoint& point) const {
  return images_ == 0 ? 0 : static_cast<double>(point.falsePositives) / images_;
}

double DetectionCurve::averagePrecision() const {
  double area = 0;
  double best = 0;
  for (std::size_t i = points_.size(); i-- > 0;) {
    best = std::max(best, points_[i].precision());
    area += best * (recall(points_[i]) - (i > 0 ? recall(points_[i - 1]) : 0));
  }
  return area;
}

double DetectionCurve::logAverageMissRate() const {
  constexpr int kSteps = 9;
  double sum = 0;
  for (int step = 0; step < kSteps; ++step) {
    const auto point = lastPointWithin(images_ * std::pow(10, step / 4.0 - 2));
    sum += std::log(std::max(1 - (point ? recall(*point) : 0), 1e-10));
  }
  return std::exp(sum / kSteps);
}

std::optional<CurvePoint> DetectionCurve::lastPointWithin(double falsePositives) const {
  const auto beyond = std::ranges::upper_bound(points_, falsePositives, {}, &CurvePoint::falsePositives);
  return beyond == points_.begin() ? std::nullopt : std::optional(*std::prev(beyond));
}

std::optional<ThresholdSuggestion> DetectionCurve::suggestThreshold(std::optional<double> detectedAt) const {
  // Result files give scores to four decimals, so the true score may be this much lower.
  constexpr double kScoreStep = 1e-4;
  const auto best = std::ranges::max_element(points_, {}, [this](const CurvePoint& point) {
    return 2.0 * point.truePositives / (objects_ + point.truePositives + point.falsePositives);
  });
  if (best == points_.end() || best->truePositives == 0) return std::nullopt;
  const double floor = detectedAt.value_or(points_.back().score - 2 * kScoreStep);
  const double next = std::next(best) == points_.end() ? floor : std::next(best)->score;
  return ThresholdSuggestion{(best->score + next) / 2, *best};
}

}  // namespace fragsight
