#include "passes/cnn/grouping.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "passes/common/suppression.hpp"

namespace fragsight {
namespace {

constexpr float kAgreement = 0.4F;  ///< The least intersection over union with a group's best window.
constexpr float kOverlap = 0.5F;    ///< For NMS: the share of the smaller box that two faces may have in common.

class Group {
 public:
  explicit Group(const Face& best) : best_(best) {}

  [[nodiscard]] float agreementWith(const cv::Rect2f& box) const {
    const float shared = (box & best_.box).area();
    return shared / (box.area() + best_.box.area() - shared);
  }

  void add(const Face& window) {
    const double logit = window.score;
    const double evidence = std::max(logit, 0.0) + std::log1p(std::exp(-std::abs(logit)));
    const cv::Rect2f& box = window.box;
    sums_ += Values(box.x, box.y, box.width, window.yaw, window.roll, window.pitch.value_or(0)) * evidence;
    evidence_ += evidence;
  }

  [[nodiscard]] Face face(float halfEvidence) const {
    const cv::Vec6f mean = sums_ / evidence_;
    return {.box = {mean[0], mean[1], mean[2], mean[2]},
            .score = static_cast<float>(evidence_ / (evidence_ + halfEvidence)),
            .yaw = mean[3],
            .roll = mean[4],
            .pitch = best_.pitch ? std::optional(mean[5]) : std::nullopt};
  }

 private:
  using Values = cv::Vec6d;
  Face best_;
  Values sums_;
  double evidence_ = 0;
};

std::vector<Group> gather(const std::vector<Face>& windows) {
  std::vector<Group> groups;
  std::multimap<float, std::size_t> byCentre;
  for (const Face& window : windows) {
    // Boxes that agree have centres less than a side apart.
    const float centre = window.box.x + window.box.width / 2;
    std::size_t chosen = groups.size();
    float most = kAgreement;
    const auto last = byCentre.upper_bound(centre + window.box.width);
    for (auto near = byCentre.lower_bound(centre - window.box.width); near != last; ++near) {
      const float agreement = groups[near->second].agreementWith(window.box);
      if (agreement > most) std::tie(most, chosen) = std::pair(agreement, near->second);
    }
    if (chosen == groups.size()) {
      byCentre.emplace(centre, chosen);
      groups.emplace_back(window);
    }
    groups[chosen].add(window);
  }
  return groups;
}

}  // namespace

std::vector<Face> groupWindows(std::vector<Face> windows, const Grouping& grouping) {
  std::ranges::stable_sort(windows, std::greater(), &Face::score);
  std::vector<Face> candidates;
  for (const Group& group : gather(windows)) {
    const Face face = group.face(grouping.halfEvidence);
    if (face.score >= grouping.threshold) candidates.push_back(face);
  }
  std::ranges::stable_sort(candidates, std::greater(), &Face::score);
  std::vector<Detection> boxes(candidates.size());
  std::ranges::transform(candidates, boxes.begin(), [](const Face& face) { return Detection{face.box, face.score}; });
  std::vector<Face> faces;
  for (const std::size_t index : nonMaxSuppressionIndices(boxes, kOverlap, grouping.limit))
    faces.push_back(candidates[index]);
  return faces;
}

}  // namespace fragsight
