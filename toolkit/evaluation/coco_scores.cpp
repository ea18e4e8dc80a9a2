#include "toolkit/evaluation/coco_scores.hpp"

#include <algorithm>
#include <array>
#include <numeric>

#include "toolkit/evaluation/matching.hpp"

namespace fragsight::evaluation {
namespace {

constexpr int kOverlaps = 10;
constexpr int kRecalls = 101;
constexpr std::size_t kMaxDetections = 100;

/// The arithmetic is that of pycocotools, so that an overlap on the limit falls on the same side.
double leastOverlap(int index) { return index == kOverlaps - 1 ? 0.95 : 0.5 + (index * ((0.95 - 0.5) / 9)); }

struct ClassTally {
  int objects = 0;
  std::array<std::vector<MatchedDetection>, kOverlaps> matches{};
};

/// The labels that the detection overlaps enough for any limit, with that overlap.
std::vector<std::pair<std::size_t, double>> overlapsOf(const cv::Rect2d& box, std::span<const LabelledBox> truth) {
  std::vector<std::pair<std::size_t, double>> overlaps;
  for (std::size_t i = 0; i < truth.size(); ++i) {
    const double overlap = truth[i].role == BoxRole::Crowd ? intersection(box, truth[i].box) / box.area()
                                                           : intersectionOverUnion(box, truth[i].box);
    if (overlap >= leastOverlap(0)) overlaps.emplace_back(i, overlap);
  }
  return overlaps;
}

/// Takes one class's boxes in one image.
void addImage(DetectionTrial trial, ClassTally& tally) {
  auto& [truth, detections] = trial;
  const auto others =
      std::ranges::stable_partition(truth, [](const auto& label) { return label.role == BoxRole::Object; });
  const std::size_t objects = truth.size() - others.size();
  tally.objects += static_cast<int>(objects);
  std::ranges::stable_sort(detections, std::greater(), &ScoredBox::score);
  detections.resize(std::min(detections.size(), kMaxDetections));
  std::vector<std::array<bool, kOverlaps>> taken(truth.size());
  for (const ScoredBox& detection : detections) {
    const auto overlaps = overlapsOf(detection.box, truth);
    for (int limit = 0; limit < kOverlaps; ++limit) {
      std::size_t best = truth.size();
      double needed = leastOverlap(limit);
      for (const auto& [i, overlap] : overlaps) {
        // An object beats any box that need not be found.
        if (overlap < needed || taken[i][limit] || (best < objects && i >= objects)) continue;
        best = i;
        needed = overlap;
      }
      if (best < truth.size()) taken[best][limit] = truth[best].role != BoxRole::Crowd;
      if (best < objects || best == truth.size()) tally.matches[limit].push_back({detection.score, best < objects});
    }
  }
}

/// The mean, over 101 recalls, of the best precision at that recall or more.
double sampledPrecision(std::vector<MatchedDetection> matches, int objects) {
  std::ranges::stable_sort(matches, std::greater(), &MatchedDetection::score);
  std::vector<double> precisions;  // One for each object that is found.
  for (std::size_t i = 0; i < matches.size(); ++i) {
    if (matches[i].truePositive) precisions.push_back((precisions.size() + 1.0) / (i + 1.0));
  }
  for (std::size_t i = precisions.size(); i-- > 1;) precisions[i - 1] = std::max(precisions[i - 1], precisions[i]);
  double sum = 0;
  std::size_t found = 1;
  for (int step = 0; step < kRecalls; ++step) {
    while (1.0 * found / objects < step * 0.01) ++found;
    if (found <= precisions.size()) sum += precisions[found - 1];
  }
  return sum / kRecalls;
}

}  // namespace

std::map<std::string, CocoScores> cocoScoresOf(std::span<const DetectionTrial> trials, const MatchRule& rule,
                                               std::span<const LabelledBox> missedElsewhere) {
  const auto classOf = [&](const auto& box) { return rule.byClass ? box.className : std::string(); };
  std::map<std::string, ClassTally> tallies;
  for (const LabelledBox& label : missedElsewhere) ++tallies[classOf(label)].objects;
  for (const DetectionTrial& trial : trials) {
    std::map<std::string, DetectionTrial> classes;
    for (const LabelledBox& label : trial.truth) {
      classes[classOf(label)].truth.push_back(
          {label.role == BoxRole::Crowd ? label.box : reshaped(label.box, rule), label.role});
    }
    for (const ScoredBox& found : trial.detections)
      classes[classOf(found)].detections.push_back({reshaped(found.box, rule), found.score});
    for (auto& [name, own] : classes) addImage(std::move(own), tallies[name]);
  }
  std::map<std::string, CocoScores> scores;
  for (const auto& [name, tally] : tallies) {
    if (tally.objects == 0) continue;
    std::array<double, kOverlaps> each{};
    for (int limit = 0; limit < kOverlaps; ++limit) each[limit] = sampledPrecision(tally.matches[limit], tally.objects);
    scores[name] = {std::reduce(each.begin(), each.end()) / kOverlaps, each[0], each[5], tally.objects};
  }
  return scores;
}

CocoScores meanOf(const std::map<std::string, CocoScores>& classes) {
  CocoScores mean;
  const auto count = static_cast<double>(classes.size());
  for (const auto& [name, own] : classes) {
    mean.ap += own.ap / count;
    mean.ap50 += own.ap50 / count;
    mean.ap75 += own.ap75 / count;
    mean.objects += own.objects;
  }
  return mean;
}

}  // namespace fragsight::evaluation
