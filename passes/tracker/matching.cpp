#include "passes/tracker/matching.hpp"

#include <algorithm>
#include <bit>
#include <complex>
#include <cstring>
#include <numeric>

#include "passes/common/opencv_geometry.hpp"

namespace fragsight {
namespace {

/// Of 255.
constexpr std::uint8_t kAccepted = 160;
constexpr std::size_t kMatchesEach = 3;
constexpr std::size_t kMinForPose = 3;
/// Fewer points than this fix a homography's perspective worse than leaving it out does.
constexpr std::size_t kMinForHomography = 10;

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

/// How far from where it is expected a detector may find a keypoint again.
float reachOf(const Sample& expected) { return 1.5F + 0.5F * expected.scale; }

/// Whether they are the same keypoint, as nearly as a detector finds one again.
bool coincide(const Sample& expected, const Sample& found) {
  const cv::Point2f miss = placeOf(found) - placeOf(expected);
  const float reach = reachOf(expected);
  return miss.dot(miss) < reach * reach &&
         std::max(found.scale / expected.scale, expected.scale / found.scale) < 1.4F &&
         found.cos * expected.cos + found.sin * expected.sin > 0.9F;
}

/// The first place from `first` on with a score over `floor`, or else the end.
int nextOver(std::span<const std::uint8_t> scores, int first, std::uint8_t floor) {
  // Few are, so a run at a time.
  using Run = std::uint8_t __attribute__((vector_size(16)));
  for (; first + sizeof(Run) <= scores.size(); first += sizeof(Run)) {
    Run run;
    std::memcpy(&run, &scores[first], sizeof run);
    const auto over = std::bit_cast<std::array<std::uint64_t, 2>>(run > floor);
    if ((over[0] | over[1]) == 0) continue;
    static_assert(std::endian::native == std::endian::little);
    return first + (std::countr_zero(over[0]) + (over[0] == 0 ? std::countr_zero(over[1]) : 0)) / 8;
  }
  while (first < std::ssize(scores) && scores[first] <= floor) ++first;
  return first;
}

}  // namespace

std::vector<Match> bestMatches(const Votes& votes) {
  std::vector<Match> matches;
  matches.reserve(kMatchesEach * votes.scores.rows);
  for (int classifier = 0; classifier < votes.scores.rows; ++classifier) {
    const std::span row(votes.scores.ptr(classifier), votes.scores.cols);
    struct Vote {
      int keypoint = 0;
      std::uint8_t score = kAccepted - 1;
    };
    std::array<Vote, kMatchesEach> best{};
    for (int i = 0; (i = nextOver(row, i, best.back().score)) < std::ssize(row); ++i) {
      std::size_t rank = kMatchesEach - 1;
      for (; rank > 0 && best[rank - 1].score < row[i]; --rank) best[rank] = best[rank - 1];
      best[rank] = {i, row[i]};
    }
    for (const auto [keypoint, score] : best) {
      if (score >= kAccepted) matches.push_back({classifier, votes.landmarks[classifier], votes.keypoints[keypoint]});
    }
  }
  return matches;
}

std::optional<Pose> poseByConsensus(std::span<const Match> matches, const Quad& outline) {
  constexpr int kMaxTrials = 200;
  constexpr double kCertainty = 0.99;
  const std::vector<Match> group = largestGroup(matches);
  if (group.size() < kMinForPose) return std::nullopt;
  std::vector<cv::Point2f> from;
  std::vector<cv::Point2f> to;
  double tolerance = 1.5;
  for (const Match& match : group) {
    from.push_back(placeOf(match.first));
    to.push_back(placeOf(match.found));
    tolerance += 0.4 * match.found.scale / static_cast<double>(group.size());
  }
  // RHO is a RANSAC that takes a fraction of the plain one's time. OpenCV seeds both of these alike on every call.
  if (group.size() >= kMinForHomography) {
    cv::Mat homography = cv::findHomography(from, to, cv::RHO, tolerance, {}, kMaxTrials, kCertainty);
    if (!homography.empty() && isPlausible(homography, outline)) return homography;
  }
  cv::Mat similarity = cv::estimateAffinePartial2D(from, to, {}, cv::RANSAC, 2 * tolerance, kMaxTrials, kCertainty);
  if (similarity.empty()) return std::nullopt;
  similarity.push_back(cv::Mat(cv::Matx13d(0, 0, 1)));
  return isPlausible(similarity, outline) ? std::optional<Pose>(similarity) : std::nullopt;
}

std::vector<Match> verifiedMatches(const Votes& votes, const Pose& pose) {
  // Sorted into bands across the frame, so that each classifier looks at few keypoints.
  constexpr int kBands = 256;
  const auto bandOf = [](float y) { return y > 0 ? static_cast<int>(std::min(y / 8, kBands - 1.F)) : 0; };
  std::array<int, kBands + 1> starts{};
  for (const Sample& keypoint : votes.keypoints) ++starts[bandOf(keypoint.y)];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  std::vector<int> banded(votes.keypoints.size());
  for (int i = 0; i < std::ssize(banded); ++i) banded[--starts[bandOf(votes.keypoints[i].y)]] = i;

  std::vector<Match> matches;
  for (int classifier = 0; classifier < votes.scores.rows; ++classifier) {
    if (votes.landmarks[classifier].scale == 0) continue;
    const Sample expected = carry(pose, votes.landmarks[classifier]);
    const std::uint8_t* row = votes.scores.ptr(classifier);
    const auto rankOf = [row](int keypoint) { return std::pair(-row[keypoint], keypoint); };
    const float reach = reachOf(expected);
    int best = -1;
    for (int at = starts[bandOf(expected.y - reach)]; at < starts[bandOf(expected.y + reach) + 1]; ++at) {
      const int i = banded[at];
      if (coincide(expected, votes.keypoints[i]) && row[i] >= kAccepted && (best < 0 || rankOf(i) < rankOf(best)))
        best = i;
    }
    if (best >= 0) matches.push_back({classifier, votes.landmarks[classifier], votes.keypoints[best]});
  }
  return matches;
}

}  // namespace fragsight
