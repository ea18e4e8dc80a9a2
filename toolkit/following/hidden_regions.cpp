#include "toolkit/following/hidden_regions.hpp"

#include <algorithm>
#include <cmath>

namespace fragsight::following {
namespace {

/// Timestamps are rounded.
constexpr double kSlack = 1e-4;

cv::Point2f centreOf(const cv::Rect2f& box) { return (box.tl() + box.br()) / 2; }

/// A guess is made larger than what was seen.
cv::Rect2f widened(const cv::Rect2f& box) {
  const cv::Point2f margin = cv::Point2f(box.size()) * 0.1F;
  return {box.tl() - margin, box.br() + margin};
}

}  // namespace

HiddenRegions::HiddenRegions(double hold) : hold_(hold), associator_({.threshold = -1e9F, .memory = lookAhead()}) {}

void HiddenRegions::add(double time, std::span<const Observation> detections) {
  for (auto& [id, path] : paths_) {
    if (path.back().time == last_) path.back().after = time;
  }
  const std::vector<std::optional<int>> ids = associator_.update(detections, time);
  for (std::size_t i = 0; i < ids.size(); ++i) {
    if (ids[i]) paths_[*ids[i]].push_back({time, detections[i].box, last_.value_or(time), time});
  }
  last_ = time;
}

cv::Rect2f HiddenRegions::extrapolated(const Path& path, std::size_t from, double time) const {
  // The velocity is that over the nearest stretch of the path, on the side away from the time.
  const Sighting& end = path[from];
  const std::ptrdiff_t step = time > end.time ? -1 : 1;
  std::size_t other = from;
  while (other + step < path.size() && (other == from || std::abs(path[other + step].time - end.time) <= hold_))
    other += step;
  const double seconds = end.time - path[other].time;
  if (std::abs(seconds) < kSlack) return widened(end.box);
  const cv::Point2f moved = (centreOf(end.box) - centreOf(path[other].box)) * ((time - end.time) / seconds);
  return widened(end.box) | (widened(end.box) + moved);
}

void HiddenRegions::addRegions(const Path& path, double time, std::vector<cv::Rect2f>& regions) const {
  const std::size_t next = std::ranges::lower_bound(path, time, {}, &Sighting::time) - path.begin();
  // Several frames may have one time.
  std::size_t same = next;
  for (; same < path.size() && path[same].time == time; ++same) regions.push_back(path[same].box);
  if (same > next || hold_ == 0) return;
  const bool seenBefore = next > 0;
  const bool seenAfter = next < path.size();
  if (seenBefore && seenAfter) {
    const Sighting& last = path[next - 1];
    const auto share = static_cast<float>((time - last.time) / (path[next].time - last.time));
    const auto between = [&](cv::Point2f one, cv::Point2f other) { return one + ((other - one) * share); };
    regions.push_back(
        widened({between(last.box.tl(), path[next].box.tl()), between(last.box.br(), path[next].box.br())}));
  } else if (seenBefore && time <= std::max(path.back().time + hold_, path.back().after) + kSlack) {
    regions.push_back(extrapolated(path, next - 1, time));
  } else if (seenAfter && time >= std::min(path.front().time - hold_, path.front().before) - kSlack) {
    regions.push_back(extrapolated(path, 0, time));
  }
}

std::vector<cv::Rect2f> HiddenRegions::at(double time) {
  std::vector<cv::Rect2f> regions;
  const double old = time - lookAhead() - kSlack;
  for (auto& [id, path] : paths_) {
    addRegions(path, time, regions);
    while (path.size() > 2 && path[2].time < old) path.pop_front();
  }
  std::erase_if(paths_, [&](const auto& entry) { return entry.second.back().after < old; });
  return regions;
}

}  // namespace fragsight::following
