#include "passes/tracker/matching.hpp"

#include <algorithm>
#include <complex>
#include <opencv2/calib3d.hpp>

namespace fragsight {
namespace {

/// Of 255.
constexpr std::uint8_t kAccepted = 160;
constexpr std::size_t kMatchesEach = 3;
constexpr std::size_t kLeastForPose = 3;
/// Fewer points than this fix a homography's perspective worse than leaving it out does.
constexpr std::size_t kLeastForHomography = 10;

using Complex = std::complex<float>;

/// The zoom and turn that a match stands for.
Complex motionOf(const Match& match) {
  return Complex(match.found.cos, match.found.sin) * Complex(match.first.cos, -match.first.sin) *
         (match.found.scale / match.first.scale);
}

/// One match gives a rough similarity. This is the largest group that agrees with one of them, which leaves RANSAC few
/// outliers even when most matches are wrong.
std::vector<Match> largestGroup(std::span<const Match> matches) {
  constexpr std::size_t kPlenty = 30;
  std::vector<Complex> motions(matches.size());
  std::ranges::transform(matches, motions.begin(), motionOf);
  std::vector<Match> largest;
  std::vector<Match> group;
  for (std::size_t seed = 0; seed < matches.size() && largest.size() < kPlenty; ++seed) {
    const Match& anchor = matches[seed];
    if (seed > 0 && matches[seed - 1].classifier == anchor.classifier) continue;  // Only a classifier's best.
    group.clear();
    for (std::size_t i = 0; i < matches.size(); ++i) {
      const Match& match = matches[i];
      if (std::norm(motions[i] - motions[seed]) > 0.3F * std::norm(motions[seed])) continue;
      const Complex expected = Complex(match.first.x - anchor.first.x, match.first.y - anchor.first.y) *
                               (0.5F * (motions[i] + motions[seed]));
      const Complex miss = Complex(match.found.x - anchor.found.x, match.found.y - anchor.found.y) - expected;
      const bool repeats = !group.empty() && group.back().classifier == match.classifier;
      if (!repeats && std::norm(miss) < 0.1F * std::norm(expected) + 9) group.push_back(match);
    }
    if (group.size() > largest.size()) std::swap(group, largest);
  }
  return largest;
}

}  // namespace

Votes votesOf(const cv::Mat& scores, std::span<const Sample> landmarks, std::span<const Sample> keypoints) {
  Votes votes{std::vector<std::vector<Votes::Vote>>(scores.rows), landmarks, keypoints};
  for (int classifier = 0; classifier < scores.rows; ++classifier) {
    const std::uint8_t* row = scores.ptr(classifier);
    votes.ofClassifier[classifier].reserve(64);
    // Few are accepted, so a run at a time, which the compiler does in one vector.
    constexpr int kRun = 16;
    for (int first = 0; first < scores.cols; first += kRun) {
      const int end = std::min(first + kRun, scores.cols);
      std::uint8_t most = 0;
      if (end == first + kRun) {
        for (int i = 0; i < kRun; ++i) most = std::max(most, row[first + i]);
        if (most < kAccepted) continue;
      }
      for (int i = first; i < end; ++i) {
        if (row[i] >= kAccepted) votes.ofClassifier[classifier].push_back({i, row[i]});
      }
    }
  }
  return votes;
}

std::vector<Match> bestMatches(const Votes& votes) {
  std::vector<Match> matches;
  for (int classifier = 0; classifier < std::ssize(votes.ofClassifier); ++classifier) {
    std::array<Votes::Vote, kMatchesEach> best{};
    const auto rank = [](Votes::Vote vote) { return std::pair(-vote.score, vote.keypoint); };
    auto* const end = std::ranges::partial_sort_copy(votes.ofClassifier[classifier], best, {}, rank, rank).out;
    for (const Votes::Vote vote : std::span(best.begin(), end))
      matches.push_back({classifier, votes.landmarks[classifier], votes.keypoints[vote.keypoint]});
  }
  return matches;
}

std::optional<Pose> poseByConsensus(std::span<const Match> matches, const Quad& outline) {
  constexpr int kMostTrials = 200;
  constexpr double kCertainty = 0.99;
  const std::vector<Match> group = largestGroup(matches);
  if (group.size() < kLeastForPose) return std::nullopt;
  std::vector<cv::Point2f> from;
  std::vector<cv::Point2f> to;
  double tolerance = 1.5;
  for (const Match& match : group) {
    from.push_back(placeOf(match.first));
    to.push_back(placeOf(match.found));
    tolerance += 0.4 * match.found.scale / static_cast<double>(group.size());
  }
  // RHO is a RANSAC that takes a fraction of the plain one's time. OpenCV seeds both of these alike on every call.
  if (group.size() >= kLeastForHomography) {
    cv::Mat homography = cv::findHomography(from, to, cv::RHO, tolerance, {}, kMostTrials, kCertainty);
    if (!homography.empty() && isPlausible(homography, outline)) return homography;
  }
  cv::Mat similarity = cv::estimateAffinePartial2D(from, to, {}, cv::RANSAC, 2 * tolerance, kMostTrials, kCertainty);
  if (similarity.empty()) return std::nullopt;
  similarity.push_back(cv::Mat(cv::Matx13d(0, 0, 1)));
  return isPlausible(similarity, outline) ? std::optional<Pose>(similarity) : std::nullopt;
}

bool coincide(const Sample& expected, const Sample& found) {
  const cv::Point2f miss = placeOf(found) - placeOf(expected);
  const float reach = 1.5F + 0.5F * expected.scale;
  return miss.dot(miss) < reach * reach &&
         std::max(found.scale / expected.scale, expected.scale / found.scale) < 1.4F &&
         found.cos * expected.cos + found.sin * expected.sin > 0.9F;
}

std::vector<Match> verifiedMatches(const Votes& votes, const Pose& pose) {
  std::vector<Match> matches;
  for (int classifier = 0; classifier < std::ssize(votes.ofClassifier); ++classifier) {
    if (votes.ofClassifier[classifier].empty()) continue;
    const Sample expected = carry(pose, votes.landmarks[classifier]);
    Votes::Vote best{};
    for (const Votes::Vote vote : votes.ofClassifier[classifier]) {
      if (coincide(expected, votes.keypoints[vote.keypoint]) && vote.score > best.score) best = vote;
    }
    if (best.score > 0) matches.push_back({classifier, votes.landmarks[classifier], votes.keypoints[best.keypoint]});
  }
  return matches;
}

}  // namespace fragsight
