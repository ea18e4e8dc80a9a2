#include "toolkit/following/follower.hpp"

#include <opencv2/imgproc.hpp>

namespace fragsight::following {
namespace {

constexpr double kTrailSeconds = 2;
const cv::Scalar kZoneColour(255, 200, 60);

/// The arrow at its middle points forward.
void drawLine(Drawing& overlay, const CountingLine& line) {
  const cv::Point2f along = line.to - line.from;
  const auto length = static_cast<float>(cv::norm(along));
  const cv::Point2f ahead = along / length * std::clamp(length / 12, 3.F, 30.F);
  const cv::Point2f right(-ahead.y, ahead.x);
  const cv::Point2f middle = (line.from + line.to) / 2;
  overlay.emplace_back(Polyline{{line.from, line.to}, kYellow, false});
  overlay.emplace_back(Polyline{{middle - (ahead / 2), middle + right, middle + (ahead / 2)}, kYellow, false});
}

}  // namespace

cv::Scalar colourOfId(int id) {
  // The golden angle keeps the hues of ids that follow each other far apart.
  cv::Mat3f colour(1, 1, cv::Vec3f(static_cast<float>(std::fmod(130 + (137.508 * id), 360)), 0.65F, 255));
  cv::cvtColor(colour, colour, cv::COLOR_HSV2BGR);
  return {colour(0)[0], colour(0)[1], colour(0)[2]};
}

Follower::Follower(const Options& options, bool draws)
    : options_(options),
      associator_({.memory = options.memory}),
      counter_(options.lines, options.zones, options.memory),
      draws_(draws) {}

void Follower::setShapes(const Options& options) {
  counter_ = {options.lines, options.zones, options.memory};
  options_ = options;
  counts_.clear();
}

Followed Follower::follow(std::span<const Detection> detections, float threshold, double time,
                          const std::optional<cv::Matx23f>& cameraMotion) {
  // It is rounded as in the results, so that `associate` finds the same events in those.
  time_ = std::max(microseconds(time), time_);
  std::vector<Observation> observations(detections.size());
  std::ranges::transform(detections, observations.begin(), &Detection::seen);
  associator_.setThreshold(threshold);
  const std::vector<std::optional<int>> ids = associator_.update(observations, time_, cameraMotion);
  Followed followed;
  std::vector<IdentifiedBox> objects;
  for (std::size_t i = 0; i < ids.size(); ++i) {
    if (!ids[i]) continue;
    followed.kept.push_back(i);
    followed.ids.push_back(*ids[i]);
    objects.push_back({*ids[i], detections[i].seen.box, detections[i].className});
  }
  if (options_.counts()) followed.events = counter_.update(objects, time_);
  if (!draws_) return followed;
  for (const Event& event : followed.events) ++counts_[{event.place, event.type}];
  extendTrails(objects, cameraMotion, followed.overlay);
  drawCounts(followed.overlay);
  return followed;
}

void Follower::extendTrails(std::span<const IdentifiedBox> objects, const std::optional<cv::Matx23f>& cameraMotion,
                            Drawing& overlay) {
  constexpr std::size_t kMaxPoints = 200;
  for (auto& [id, trail] : trails_) {
    while (!trail.empty() && (time_ - trail.front().first > kTrailSeconds || trail.size() > kMaxPoints))
      trail.pop_front();
    // A trail stays on the ground when the camera moves.
    for (auto& [time, point] : trail)
      point = cameraMotion.value_or(cv::Matx23f::eye()) * cv::Vec3f(point.x, point.y, 1);
  }
  std::erase_if(trails_, [](const auto& entry) { return entry.second.empty(); });
  for (const auto& [id, box, className] : objects) {
    Trail& trail = trails_[id];
    trail.emplace_back(time_, cv::Point2f(box.x + (box.width / 2), box.br().y));
    Polyline line{std::vector<cv::Point2f>(trail.size()), colourOfId(id), false};
    std::ranges::transform(trail, line.points.begin(), &Trail::value_type::second);
    if (trail.size() > 1) overlay.emplace_back(std::move(line));
  }
}

void Follower::drawCounts(Drawing& overlay) {
  using enum Event::Type;
  for (const auto& [name, corners] : options_.zones) {
    const int entered = counts_[{name, Entered}];
    overlay.emplace_back(Polyline{corners, kZoneColour});
    overlay.emplace_back(Label{fmt::format("{}: {} inside, {} entered", name, entered - counts_[{name, Left}], entered),
                               std::ranges::min(corners, {}, &cv::Point2f::y), kZoneColour});
  }
  for (const CountingLine& line : options_.lines) {
    drawLine(overlay, line);
    overlay.emplace_back(Label{fmt::format("{}: {} forward, {} backward", line.name, counts_[{line.name, Forward}],
                                           counts_[{line.name, Backward}]),
                               line.to.y < line.from.y ? line.to : line.from, kYellow});
  }
}

}  // namespace fragsight::following
