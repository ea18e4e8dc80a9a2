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
  followed_ = view_.align(frame, translation(velocity_) * lead_);
  if (followed_.share < kSure && cv::norm(velocity_) > 2) {
    Alignment stopped = view_.align(frame, lead_);
    if (stopped.share > followed_.share) followed_ = std::move(stopped);
  }
}

void Target::vote(std::span<const Sample> keypoints) {
  if (!keypoints.empty()) bank_->vote();
}

Target::Candidate Target::choose(Rectifier& frame, const Votes& votes, const std::optional<Pose>& consensus,
                                 float threshold) const {
  // What a place far from the last must win by, so that a look-alike does not take the track.
  constexpr float kLeapMargin = 0.15F;
  Candidate followed{followed_, verifiedMatches(votes, followed_.pose)};
  if (!consensus) return followed;
  // If the followed pose explains the keypoints about as well, it is the same place.
  if (followed_.share >= threshold && 4 * followed.verified.size() >= 3 * verifiedMatches(votes, *consensus).size())
    return followed;
  Alignment refined = view_.align(frame, *consensus);
  // Keypoints alone, as in the paper, carry an object that no longer looks like its first view.
  if (refined.share < threshold) refined = {*consensus};
  const Candidate matched{refined, verifiedMatches(votes, refined.pose)};

  const cv::Rect2f last = boundsOf(carry(lead_, view_.outline()));
  const bool leaps = !last.contains(carry(matched.alignment.pose, centreOf(view_.outline())));
  const auto merit = [](const Candidate& one) { return one.alignment.share + confidenceOf(one.verified.size()); };
  const float toBeat = leaps ? std::max(merit(followed), threshold) + kLeapMargin : merit(followed);
  return merit(matched) > toBeat ? matched : followed;
}

void Target::settle(Rectifier& frame, std::span<const Sample> keypoints, float threshold, HostTimer& timer) {
  const cv::Mat scores = keypoints.empty() ? cv::Mat() : bank_->scores();
  const Votes votes = timer.time("ransac", [&] { return votesOf(scores, teacher_.landmarks(), keypoints); });
  const std::vector<Match> best = timer.time("ransac", [&] { return bestMatches(votes); });
  const auto consensus = timer.time("ransac", [&] { return poseByConsensus(best, view_.outline()); });
  const auto [alignment, verified] = timer.time("align", [&] { return choose(frame, votes, consensus, threshold); });

  const bool plausible = isPlausible(alignment.pose, view_.outline());
  track_.confidence = plausible ? std::max(alignment.share, confidenceOf(verified.size())) : 0;
  const cv::Point2f centre = centreOf(view_.outline());
  const bool glimpsed = track_.confidence > threshold / 2;
  // Only the shift is carried on: the rest of a motion is mostly noise, which that would amplify.
  velocity_ = glimpsed && track_.state == TrackState::Tracking ? carry(alignment.pose, centre) - carry(lead_, centre)
                                                               : cv::Point2f();
  lead_ = glimpsed ? alignment.pose : track_.homography;
  if (!glimpsed || track_.confidence < threshold) {
    track_.state = TrackState::Lost;
    track_.keypoints.clear();
    return;
  }
  report(alignment.pose, verified);
  const Teacher::Evidence evidence{alignment.pose, keypoints, best, verified,
                                   [&](cv::Point2f point) { return view_.shows(alignment, point); }};
  bank_->learn(timer.time("choose_samples", [&] { return teacher_.review(evidence); }));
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
