#include "passes/tracker/sample_selector.hpp"

#include <algorithm>
#include <opencv2/imgproc.hpp>

#include "engine/fail.hpp"
#include "passes/common/opencv_geometry.hpp"

namespace fragsight {
namespace {

constexpr int kMinKeypoints = 3;
constexpr int kJitteredViews = 6;
constexpr int kFirstExamples = 3;
constexpr float kMinGain = 0.05F;
/// A new classifier that never finds its keypoint is replaced after 7 frames, and a good one after 14 misses in a row.
constexpr float kHealthGain = 0.1F;
constexpr float kFirstHealth = 0.5F;
constexpr float kFailing = 0.25F;

bool isNear(const Sample& first, const Sample& second, float scales) {
  const cv::Point2f gap = placeOf(first) - placeOf(second);
  return gap.dot(gap) < scales * scales * first.scale * second.scale;
}

}  // namespace

SampleSelector::SampleSelector(int classifiers, int samples, std::uint32_t seed)
    : samples_(samples), random_(seed), landmarks_(classifiers), states_(classifiers) {}

bool SampleSelector::isTaken(const Sample& landmark, float spacing) const {
  return std::ranges::any_of(landmarks_, [&](const Sample& other) {
    return std::max(other.scale, landmark.scale) < 1.5F * std::min(other.scale, landmark.scale) &&
           isNear(other, landmark, spacing);
  });
}

void SampleSelector::assign(int classifier, const Sample& landmark) {
  landmarks_[classifier] = landmark;
  states_[classifier] = {.health = kFirstHealth};
}

std::vector<TrainingBatch> SampleSelector::begin(std::span<const Sample> keypoints, const Quad& outline) {
  int count = 0;
  // Those near the outline are partly the background's, so they come last.
  for (const auto& [inset, spacing] : {std::pair(3.F, 4.F), std::pair(2.F, 1.F), std::pair(0.F, 1.F)}) {
    for (const Sample& keypoint : keypoints) {
      if (count == std::ssize(landmarks_)) break;
      if (cv::pointPolygonTest(outline, placeOf(keypoint), true) > inset * keypoint.scale &&
          !isTaken(keypoint, spacing))
        assign(count++, keypoint);
    }
  }
  if (count < kMinKeypoints) {
    fail(ErrorKind::Argument,
         "the object is too plain to track: it has {} of the {} keypoints needed; take in more of it", count,
         kMinKeypoints);
  }
  founders_ = std::min(count, static_cast<int>(landmarks_.size()) / 3);

  std::vector<TrainingBatch> batches;
  const int together = static_cast<int>(samples_) / 2 / kJitteredViews;
  for (int round = 0; round < kFirstExamples; ++round) {
    for (int first = 0; first < count; first += together) {
      TrainingBatch& batch = batches.emplace_back();
      for (int i = first; i < std::min(first + together, count); ++i) addJitteredExample(batch, i, landmarks_[i]);
      addNegatives(batch, keypoints, {});
    }
  }
  return batches;
}

TrainingBatch SampleSelector::review(const Evidence& evidence) {
  ++frame_;
  std::vector<bool> found(landmarks_.size());
  for (const Match& match : evidence.verified) found[match.classifier] = true;
  for (std::size_t i = 0; i < landmarks_.size(); ++i) {
    float& health = states_[i].health;
    if (found[i] || evidence.shows(placeOf(landmarks_[i]))) health += kHealthGain * ((found[i] ? 1.F : 0.F) - health);
  }

  TrainingBatch batch;
  recruit(evidence, batch);
  std::vector<Match> due(evidence.verified.begin(), evidence.verified.end());
  std::ranges::stable_sort(due, {}, [&](const Match& match) { return states_[match.classifier].lastExample; });
  for (const Match& match : due) {
    // One that was just replaced has had its training example.
    if (batch.samples.size() < samples_ * 3 / 4 && states_[match.classifier].lastExample < frame_)
      addExample(batch, match.classifier, {&match.found, 1});
  }
  addNegatives(batch, evidence.keypoints, evidence.best);
  return batch;
}

void SampleSelector::recruit(const Evidence& evidence, TrainingBatch& batch) {
  // The strongest few take turns, so that one which never recurs does not hold the place.
  constexpr std::size_t kCandidates = 8;
  const auto worst = std::ranges::min_element(states_.begin() + founders_, states_.end(), {}, &ClassifierState::health);
  if (worst->health >= kFailing) return;
  const Pose back = evidence.pose.inv();
  std::vector<Sample> candidates;
  for (const Sample& keypoint : evidence.keypoints) {
    if (evidence.shows(carry(back, placeOf(keypoint))) && !isTaken(carry(back, keypoint), 1))
      candidates.push_back(keypoint);
    if (candidates.size() == kCandidates) break;
  }
  if (candidates.empty()) return;
  const Sample& keypoint = candidates[random_(candidates.size())];
  const auto classifier = static_cast<int>(worst - states_.begin());
  assign(classifier, carry(back, keypoint));
  addJitteredExample(batch, classifier, keypoint);
}

void SampleSelector::addExample(TrainingBatch& batch, int classifier, std::span<const Sample> positives) {
  ClassifierState& state = states_[classifier];
  const auto worth = static_cast<int>(positives.size() + 1) / 2;
  state.examples = std::min(state.examples + worth, 1'000'000);
  state.lastExample = frame_;
  const float gain = static_cast<float>(worth) / static_cast<float>(state.examples);
  const SampleSet own = ((SampleSet{1} << positives.size()) - 1) << batch.samples.size();
  batch.examples.push_back({classifier, classifier < founders_ ? gain : std::max(gain, kMinGain), own, 0});
  batch.samples.insert(batch.samples.end(), positives.begin(), positives.end());
}

void SampleSelector::addJitteredExample(TrainingBatch& batch, int classifier, const Sample& keypoint) {
  const auto noise = [&](float deviation) { return static_cast<float>(random_.gaussian(deviation)); };
  std::array<Sample, kJitteredViews> views{keypoint};
  for (Sample& view : std::span(views).subspan(1)) {
    const float angle = std::atan2(keypoint.sin, keypoint.cos) + noise(0.12F);
    view = {keypoint.x + noise(0.3F * keypoint.scale), keypoint.y + noise(0.3F * keypoint.scale),
            keypoint.scale * std::exp(noise(0.1F)), std::cos(angle), std::sin(angle)};
  }
  addExample(batch, classifier, views);
}

/// Wrong matches teach most, so they come before keypoints at random. Every sample elsewhere is a training example's
/// negative.
void SampleSelector::addNegatives(TrainingBatch& batch, std::span<const Sample> keypoints,
                                  std::span<const Match> best) {
  constexpr float kElsewhere = 2;
  const auto own = [&](const TrainingExample& example) { return batch.samples[firstOf(example.positives)]; };
  std::vector<Sample> wrong;
  for (const Match& match : best) {
    const auto example = std::ranges::find(batch.examples, match.classifier, &TrainingExample::classifier);
    if (example != batch.examples.end() && !isNear(own(*example), match.found, kElsewhere))
      wrong.push_back(match.found);
  }
  while (!wrong.empty() && batch.samples.size() < samples_ * 7 / 8) {
    std::swap(wrong[random_(wrong.size())], wrong.back());
    batch.samples.push_back(wrong.back());
    wrong.pop_back();
  }
  while (!keypoints.empty() && batch.samples.size() < samples_)
    batch.samples.push_back(keypoints[random_(keypoints.size())]);

  for (TrainingExample& example : batch.examples) {
    for (std::size_t i = 0; i < batch.samples.size(); ++i)
      example.negatives |= static_cast<SampleSet>(!isNear(own(example), batch.samples[i], kElsewhere)) << i;
    example.negatives &= ~example.positives;
    // With only its own keypoint in the frame, any other sample must do: a training example needs both kinds.
    if (example.negatives == 0) example.negatives = SampleSet{1} << (batch.samples.size() - 1);
  }
}

}  // namespace fragsight
