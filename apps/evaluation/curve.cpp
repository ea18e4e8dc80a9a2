#include "apps/evaluation/curve.hpp"

#include <algorithm>
#include <cmath>

namespace fragsight::evaluation {
namespace {

using labels::Label;
using labels::Role;

struct Outcome {
  double score;
  bool hit;
};

/// Not cv::Rect's own, whose order of operations can put an exact half on the other side of the limit.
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

bool excuses(const Label& label, const cv::Rect2d& box, const MatchRule& rule) {
  if (label.role == Role::Crowd) return !box.empty() && intersection(box, label.box) >= rule.overlap * box.area();
  return label.role == Role::Ignored && intersectionOverUnion(box, reshaped(label.box, rule)) >= rule.overlap;
}

/// Returns how many objects there are to find.
int match(const Trial& trial, const MatchRule& rule, std::vector<Outcome>& outcomes) {
  std::vector<cv::Rect2d> free;
  for (const Label& label : trial.truth) {
    if (label.role == Role::Object) free.push_back(reshaped(label.box, rule));
  }
  const int objects = static_cast<int>(free.size());
  std::vector<Found> ranked = trial.found;
  std::ranges::stable_sort(ranked, std::greater(), &Found::score);
  for (const Found& found : ranked) {
    const cv::Rect2d box = reshaped(found.box, rule);
    const auto overlap = [&](const cv::Rect2d& object) { return intersectionOverUnion(box, object); };
    const auto best = std::ranges::max_element(free, {}, overlap);
    if (best != free.end() && overlap(*best) >= rule.overlap) {
      free.erase(best);
      outcomes.push_back({found.score, true});
    } else if (std::ranges::none_of(trial.truth, [&](const Label& label) { return excuses(label, box, rule); })) {
      outcomes.push_back({found.score, false});
    }
  }
  return objects;
}

}  // namespace

double intersectionOverUnion(const cv::Rect2d& left, const cv::Rect2d& right) {
  const double shared = intersection(left, right);
  return shared > 0 ? shared / (left.area() + right.area() - shared) : 0;
}

Curve::Curve(std::span<const Trial> trials, const MatchRule& rule, int unseenObjects)
    : images_(static_cast<int>(trials.size())), objects_(unseenObjects) {
  std::vector<Outcome> outcomes;
  for (const Trial& trial : trials) objects_ += match(trial, rule, outcomes);
  std::ranges::sort(outcomes, std::greater(), &Outcome::score);
  CurvePoint point{};
  for (const auto& [score, hit] : outcomes) {
    point.score = score;
    ++(hit ? point.hits : point.falsePositives);
    // No threshold parts equal scores.
    if (!points_.empty() && points_.back().score == score) points_.pop_back();
    points_.push_back(point);
  }
}

double Curve::averagePrecision() const {
  double area = 0;
  double best = 0;
  for (std::size_t i = points_.size(); i-- > 0;) {
    best = std::max(best, points_[i].precision());
    area += best * (recall(points_[i]) - (i > 0 ? recall(points_[i - 1]) : 0));
  }
  return area;
}

double Curve::logAverageMissRate() const {
  constexpr int kSteps = 9;
  double sum = 0;
  for (int step = 0; step < kSteps; ++step) {
    const auto point = within(images_ * std::pow(10, step / 4.0 - 2));
    sum += std::log(std::max(1 - (point ? recall(*point) : 0), 1e-10));
  }
  return std::exp(sum / kSteps);
}

std::optional<CurvePoint> Curve::within(double falsePositives) const {
  const auto beyond = std::ranges::upper_bound(points_, falsePositives, {}, &CurvePoint::falsePositives);
  return beyond == points_.begin() ? std::nullopt : std::optional(*std::prev(beyond));
}

std::optional<Suggestion> Curve::suggest(double floor) const {
  const auto best = std::ranges::max_element(points_, {}, [this](const CurvePoint& point) {
    return 2.0 * point.hits / (objects_ + point.hits + point.falsePositives);
  });
  if (best == points_.end() || best->hits == 0) return std::nullopt;
  const double next = std::next(best) == points_.end() ? floor : std::next(best)->score;
  return Suggestion{(best->score + next) / 2, *best};
}

}  // namespace fragsight::evaluation
