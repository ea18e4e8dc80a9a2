#include "passes/tracker/target.hpp"

#include <algorithm>

namespace fragsight {
namespace {

/// In distinct patches and verified matches. Chance gives an edge or two, and up to four matches.
constexpr float kFullProof = 12;
/// A share of the patches that no wrong place is likely to show.
constexpr float kSure = 0.5F;

/// Up to four matches may agree by chance. Ten give the default threshold.
float confidenceOf(std::size_t verified) {
  const float beyondChance = std::max(static_cast<float>(verified) - 4, 0.F);
  return beyondChance / (beyondChance + 18);
}

/// About its side, in the frame.
float sizeOf(const Quad& quad) { return std::sqrt(boundsOf(quad).area()); }

}  // namespace

Target::Target(int id, const Quad& quad, FirstView view, Booster& booster, std::span<const Sample> keypoints,
               const TrackerOptions& options)
    : quad_(quad),
      view_(std::move(view)),
      sampleSelector_(options.classifiers, options.samples, options.seed),
      track_{.id = id, .confidence = 1} {
  const std::vector<TrainingBatch> batches = sampleSelector_.begin(keypoints, view_.outline());
  bank_ = booster.makeBank();
  for (const TrainingBatch& batch : batches) bank_->learn(batch);
  report(Pose::eye(), {});
  for (const Sample& landmark : sampleSelector_.landmarks()) {
    if (landmark.scale > 0) track_.keypoints.push_back(placeOf(landmark));
  }
  // A slight object can never give much.
  proofNeeded_ = std::min(kFullProof, 0.5F * view_.distinctness() + 0.3F * static_cast<float>(track_.keypoints.size()));
}

void Target::follow(Rectifier& frame) {
  followed_ = view_.align(frame, translation(velocity_) * lead_);
  if (followed_.share < kSure && cv::norm(velocity_) > 2) {
    Alignment stopped = view_.align(frame, lead_);
    if (stopped.share > followed_.share) followed_ = std::move(stopped);
  }
}

void Target::vote(std::span<const Sample> keypoints) {
  if (!keypoints.empty()) bank_->vote();
}

Target::PoseCandidate Target::weigh(Alignment alignment, const Votes& votes) const {
  constexpr float kUnproven = 0.2F;
  if (!isPlausible(alignment.pose, view_.outline())) return {};
  PoseCandidate candidate;
  candidate.verified = verifiedMatches(votes, alignment.pose);
  candidate.confidence = std::max(alignment.share, confidenceOf(candidate.verified.size()));

  // A large share of a plain object is little proof, and enough only where the track goes on smoothly.
  const Quad last = carry(lead_, view_.outline());
  const Quad now = carry(alignment.pose, view_.outline());
  const cv::Point2f shift = centreOf(now) - centreOf(last);
  candidate.leaps = cv::norm(shift) > 0.5 * sizeOf(last);
  const bool smooth =
      track_.state == TrackState::Tracking && !candidate.leaps && gapBetween(last, now, shift) < 0.08 * sizeOf(last);
  const float proof = (alignment.distinctness + static_cast<float>(candidate.verified.size())) /
                      (smooth ? 0.4F * proofNeeded_ : proofNeeded_);
  if (proof < 1) candidate.confidence = std::min(candidate.confidence, kUnproven * proof);
  candidate.alignment = std::move(alignment);
  return candidate;
}

bool Target::isBeyondDoubt(const PoseCandidate& followed, std::span<const Match> best, float threshold) {
  std::ptrdiff_t voters = 0;
  for (std::size_t i = 0; i < best.size(); ++i)
    voters += static_cast<int>(i == 0 || best[i].classifier != best[i - 1].classifier);
  return std::min(followed.confidence, followed.alignment.share) >= std::max(threshold, kSure) &&
         2 * std::ssize(followed.verified) >= voters;
}

Target::PoseCandidate Target::choose(Rectifier& frame, const Votes& votes, const PoseCandidate& followed,
                                     const Pose& consensus, float threshold) const {
  constexpr float kLeapMargin = 0.1F;
  // If the followed pose explains the keypoints about as well, it is the same place.
  const bool holds = followed.confidence >= threshold;
  if (holds && followed_.share >= threshold &&
      4 * followed.verified.size() >= 3 * verifiedMatches(votes, consensus).size())
    return followed;
  Alignment refined = view_.align(frame, consensus);
  // Keypoints alone, as in the paper, carry an object that no longer looks like its first view.
  if (refined.share < threshold) refined = {consensus};
  PoseCandidate matched = weigh(std::move(refined), votes);

  // While the object is seen, whatever matches better elsewhere is a look-alike.
  if (matched.leaps) return !holds && matched.confidence > threshold + kLeapMargin ? matched : followed;
  const auto merit = [](const PoseCandidate& one) { return one.confidence + confidenceOf(one.verified.size()); };
  return merit(matched) > merit(followed) ? matched : followed;
}

std::optional<Pose> Target::consensusBeside(std::vector<Match> matches, std::span<const Track> tracks) const {
  std::optional<Pose> consensus = poseByConsensus(matches, view_.outline());
  for (const Track& other : tracks) {
    if (!consensus || other.id == track_.id || other.state == TrackState::Lost) continue;
    const float near = 0.25F * sizeOf(other.quad);
    const bool takesItsPlace = gapBetween(carry(*consensus, quad_), other.quad) < near;
    if (!takesItsPlace || gapBetween(track_.quad, other.quad) < near) continue;
    std::erase_if(matches, [&](const Match& match) { return other.box.contains(placeOf(match.found)); });
    consensus = poseByConsensus(matches, view_.outline());
  }
  return consensus;
}

void Target::settle(const Observation& observation, float threshold, HostTimer& timer) {
  const std::span<const Sample> keypoints = observation.keypoints;
  const Votes votes{keypoints.empty() ? cv::Mat() : bank_->scores(), sampleSelector_.landmarks(), keypoints};
  const std::vector<Match> best = timer.time("ransac", [&] { return bestMatches(votes); });
  PoseCandidate chosen = timer.time("ransac", [&] { return weigh(followed_, votes); });
  if (!isBeyondDoubt(chosen, best, threshold)) {
    const auto consensus = timer.time("ransac", [&] { return consensusBeside(best, observation.lastTracks); });
    if (consensus)
      chosen = timer.time("align", [&] { return choose(*observation.frame, votes, chosen, *consensus, threshold); });
  }
  const Alignment& alignment = chosen.alignment;
  const std::vector<Match>& verified = chosen.verified;

  track_.confidence = chosen.confidence;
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
  const SampleSelector::Evidence evidence{alignment.pose, keypoints, best, verified,
                                          [&](cv::Point2f point) { return view_.shows(alignment, point); }};
  bank_->learn(timer.time("choose_samples", [&] { return sampleSelector_.review(evidence); }));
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
