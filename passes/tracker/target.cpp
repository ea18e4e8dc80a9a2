#include "passes/tracker/target.hpp"

#include <algorithm>

namespace fragsight {
namespace {

/// Up to four matches may agree by chance. Ten give the default threshold.
float confidenceOf(std::size_t verified) {
  const float beyondChance = std::max(static_cast<float>(verified) - 4, 0.F);
  return beyondChance / (beyondChance + 18);
}

}  // namespace

Target::Target(int id, const Quad& quad, FirstView view, Booster& booster, std::span<const Sample> keypoints,
               const TrackerOptions& options)
    : quad_(quad),
      view_(std::move(view)),
      teacher_(options.classifiers, options.samples, options.seed),
      track_{.id = id, .confidence = 1} {
  const std::vector<Batch> batches = teacher_.begin(keypoints, view_.outline());
  bank_ = booster.makeBank();
  for (const Batch& batch : batches) bank_->learn(batch);
  report(Pose::eye(), {});
  for (const Sample& landmark : teacher_.landmarks()) {
    if (landmark.scale > 0) track_.keypoints.push_back(placeOf(landmark));
  }
}

void Target::follow(Rectifier& frame) {
  constexpr float kSure = 0.5F;
  const Pose& last = track_.homography;
  // Only the shift is carried on: the rest of a motion is mostly noise, which that would amplify.
  const cv::Point2f centre = carry(last, centreOf(view_.outline()));
  const cv::Point2f shift = carry(motion_, centre) - centre;
  followed_ = view_.align(frame, translation(shift) * last);
  if (followed_.share < kSure && cv::norm(shift) > 2) {
    Alignment stopped = view_.align(frame, last);
    if (stopped.share > followed_.share) followed_ = std::move(stopped);
  }
}

void Target::vote(std::span<const Sample> keypoints) {
  if (!keypoints.empty()) bank_->vote();
}

void Target::settle(Rectifier& frame, std::span<const Sample> keypoints, float threshold, HostTimer& timer) {
  const Votes votes{keypoints.empty() ? cv::Mat() : bank_->scores(), teacher_.landmarks(), keypoints};
  std::vector<Match> best;
  std::optional<Pose> consensus;
  timer.time("ransac", [&] {
    best = bestMatches(votes);
    consensus = poseByConsensus(best, view_.outline());
  });

  Alignment alignment = std::move(followed_);
  std::vector<Match> verified;
  timer.time("align", [&] {
    verified = verifiedMatches(votes, alignment.pose);
    if (!consensus) return;
    std::vector<Match> agreeing = verifiedMatches(votes, *consensus);
    // If the followed pose explains the keypoints about as well, it is the same place.
    if (alignment.share >= threshold && 4 * verified.size() >= 3 * agreeing.size()) return;
    Alignment found = view_.align(frame, *consensus);
    // Keypoints alone, as in the paper, carry an object that no longer looks like its first view.
    if (found.share < threshold) found = {*consensus};
    agreeing = verifiedMatches(votes, found.pose);
    if (found.share + confidenceOf(agreeing.size()) > alignment.share + confidenceOf(verified.size())) {
      alignment = std::move(found);
      verified = std::move(agreeing);
    }
  });

  track_.confidence = std::max(alignment.share, confidenceOf(verified.size()));
  const bool wasTracked = track_.state == TrackState::Tracking;
  motion_ = Pose::eye();
  if (track_.confidence < threshold || track_.confidence == 0 || !isPlausible(alignment.pose, view_.outline())) {
    track_.state = TrackState::Lost;
    track_.keypoints.clear();
    return;
  }
  if (wasTracked) motion_ = alignment.pose * track_.homography.inv();
  report(alignment.pose, verified);
  Batch batch;
  timer.time("choose_samples", [&] {
    batch = teacher_.review(
        {alignment.pose, keypoints, best, verified, [&](cv::Point2f point) { return view_.shows(alignment, point); }});
  });
  bank_->learn(batch);
}

void Target::report(const Pose& pose, std::span<const Match> verified) {
  track_.state = TrackState::Tracking;
  track_.homography = pose * (1 / pose(2, 2));
  track_.quad = carry(pose, quad_);
  track_.box = boundsOf(track_.quad);
  track_.keypoints.clear();
  for (const Match& match : verified) track_.keypoints.push_back(placeOf(match.found));
}

}  // namespace fragsight
