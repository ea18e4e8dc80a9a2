#include "passes/tracker/tracked_object.hpp"

#include <algorithm>

namespace fragsight {
namespace {

/// Keypoints that see this much of the first view are beyond doubt. The background in a loose box is less.
constexpr float kKeypointsSure = 0.7F;
constexpr float kKeypointsFailing = 0.4F;
constexpr float kFilterSure = 0.5F;

constexpr int kFlatCredit = 16;
constexpr int kMaxCredit = 48;
/// Keypoints without credit are tried, and the filter of an object that they are sure of learns, once in so many
/// frames.
constexpr unsigned kRetryPeriod = 16;
constexpr unsigned kIdlePeriod = 4;

/// From the unit square around the origin.
Pose poseOf(const correlation::Placement& placement) {
  const auto& [centre, axes] = placement;
  return {axes(0, 0), axes(0, 1), centre.x, axes(1, 0), axes(1, 1), centre.y, 0, 0, 1};
}

}  // namespace

correlation::Placement placementOf(const Quad& quad) {
  const cv::Point2f across = (quad[1] - quad[0] + quad[2] - quad[3]) / 2;
  const cv::Point2f down = (quad[3] - quad[0] + quad[2] - quad[1]) / 2;
  return {centreOf(quad), {across.x, down.x, across.y, down.y}};
}

TrackedObject::TrackedObject(int id, const Quad& quad, const Quad& outline, std::optional<Target> keypoints,
                             std::optional<correlation::Target> filter)
    : quad_(quad),
      outline_(outline),
      keypoints_(std::move(keypoints)),
      filter_(filter),
      track_(keypoints_ ? keypoints_->track() : Track{id, TrackState::Tracking, 1, quad, boundsOf(quad), Pose::eye()}),
      toUnitSquare_(poseOf(placementOf(outline)).inv()) {}

correlation::Placement TrackedObject::placementAt(const Pose& pose) const { return placementOf(carry(pose, outline_)); }

bool TrackedObject::isFlat() const { return credit_ >= kFlatCredit; }

float TrackedObject::keypointConfidence() const {
  if (!usedKeypoints_ || keypoints_->track().state == TrackState::Lost) return 0;
  const float confidence = keypoints_->track().confidence;
  return credit_ > 0 || confidence >= kKeypointsSure ? confidence : 0;
}

Target* TrackedObject::keypointWork() {
  ++frames_;
  usedKeypoints_ = keypoints_ && (!filter_ || credit_ > 0 || frames_ % kRetryPeriod == 0);
  if (!usedKeypoints_) return nullptr;
  if (source_ == Source::Filter) keypoints_->expectAt(track_.homography);
  return &*keypoints_;
}

std::optional<TrackedObject::Search> TrackedObject::filterWork() {
  source_ = Source::Keypoints;
  if (!filter_) return std::nullopt;
  const float confidence = keypointConfidence();
  if (confidence == 0) {
    if (credit_ == 0) straightenFilter();
    return Search{&*filter_};
  }
  if (confidence >= kKeypointsSure) credit_ = std::min(credit_ + 1, kMaxCredit);
  // Until the object has proved flat, the filter goes its own way, so that it shows when keypoints go wrong.
  if (!isFlat()) return Search{&*filter_, false};
  const Pose& pose = keypoints_->track().homography;
  const correlation::Placement seen = placementAt(pose);
  toUnitSquare_ = poseOf(seen).inv() * pose;
  filter_->reshape(seen.axes);
  if (confidence < kKeypointsSure || frames_ % kIdlePeriod == 0) return Search{&*filter_, false};
  filter_->moveTo(seen);
  return std::nullopt;
}

/// The filter cannot follow a turn, so a slight one that keypoints left behind would otherwise stay for good.
void TrackedObject::straightenFilter() {
  constexpr float kMinCosine = 0.7F;
  const correlation::Placement first = placementOf(outline_);
  const cv::Matx22f change = first.axes.inv() * filter_->placement().axes;
  const cv::Vec2f zoom(std::hypot(change(0, 0), change(1, 0)), std::hypot(change(0, 1), change(1, 1)));
  if (change(0, 0) < kMinCosine * zoom[0] || change(1, 1) < kMinCosine * zoom[1]) return;
  const cv::Matx22f upright = first.axes * cv::Matx22f::diag(zoom);
  filter_->reshape(upright + (filter_->placement().axes - upright) * 0.9F);
  toUnitSquare_ = poseOf(first).inv();
}

std::optional<TrackedObject::Update> TrackedObject::decide(const correlation::Sighting& sighting, float threshold) {
  filterConfidence_ = sighting.confidence;
  const bool filterIsSure = sighting.confidence >= std::max(kFilterSure, threshold);
  if (const float confidence = keypointConfidence(); confidence > 0) {
    const correlation::Placement seen = placementAt(keypoints_->track().homography);
    const Quad square = quadOf(cv::Rect2f(-0.5F, -0.5F, 1, 1));
    const float gap = gapBetween(carry(poseOf(seen), square), carry(poseOf(sighting.placement), square));
    // Keypoints that stay on the background as the object moves off are the usual way to disagree.
    const bool agrees = gap < (isFlat() ? 0.25F : 0.1F) * seen.size();
    if (filterIsSure && confidence < kKeypointsFailing && !isFlat()) credit_ = std::max(credit_ - 1, 0);
    if (agrees || confidence >= kKeypointsSure || !filterIsSure) return besideKeypoints(sighting, seen);
    credit_ /= 2;
  }
  if (sighting.confidence < threshold || sighting.confidence == 0) {
    source_ = Source::Neither;
    filter_->lose();
    return std::nullopt;
  }
  source_ = Source::Filter;
  credit_ = std::max(credit_ - 1, 0);
  return Update{&*filter_, sighting, correlation::Target::learningRate(sighting)};
}

std::optional<TrackedObject::Update> TrackedObject::besideKeypoints(correlation::Sighting sighting,
                                                                    const correlation::Placement& seen) {
  if (!isFlat() && sighting.confidence >= kFilterSure / 2)
    return Update{&*filter_, sighting, correlation::Target::learningRate(sighting)};
  sighting.placement = filter_->placement().at(seen.centre);
  if (keypointConfidence() >= kKeypointsSure) return Update{&*filter_, sighting, 1, false};
  // What keypoints miss of the object is probably covered, so nothing is learnt.
  filter_->moveTo(sighting.placement);
  return std::nullopt;
}

void TrackedObject::report() {
  if (source_ == Source::Keypoints) {
    track_ = keypoints_->track();
    return;
  }
  track_.keypoints.clear();
  track_.confidence = filterConfidence_;
  track_.state = source_ == Source::Filter ? TrackState::Tracking : TrackState::Lost;
  if (source_ == Source::Neither) {
    if (usedKeypoints_ && credit_ > 0) track_.confidence = keypoints_->track().confidence;
    return;
  }
  track_.homography = poseOf(filter_->placement()) * toUnitSquare_;
  track_.quad = carry(track_.homography, quad_);
  track_.box = boundsOf(track_.quad);
}

}  // namespace fragsight
