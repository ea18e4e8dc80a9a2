#include "passes/limbs/selection.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <limits>
#include <numeric>
#include <utility>

namespace fragsight {
namespace {

/// An entry from shaders/limbs/peaks.glsl as one number. Lower is better; equal ranks go by shape, then by pixel.
class Candidate {
 public:
  Candidate() = default;
  Candidate(std::uint64_t key, std::uint32_t payload)
      : bits_((static_cast<std::uint64_t>((payload >> 8) ^ 0xFFF000U) << 40) | (key << 8) | (payload & 0xFFU)) {}

  [[nodiscard]] Limb toLimb(const CanvasImage& image, std::span<const LimbShape> shapes) const {
    const auto& [size, angle, along] = shapes[field(40, 12)];
    const int columns = image.reducedSize().width;
    const cv::Point sixteenths(field(9, 28) % columns * 16 + field(0, 4), field(9, 28) / columns * 16 + field(4, 4));
    const auto scale = static_cast<float>(image.reduction);
    const cv::Point2f centre = (cv::Point2f(sixteenths) / 16 + cv::Point2f(0.5F, 0.5F)) * scale;
    const cv::Point2f half = along * (size.length * scale / 2);
    return {centre - half,   centre + half, size.width * scale, angle, static_cast<float>(place() ^ 0xFFF) / kRankSteps,
            field(8, 1) == 1};
  }

  /// Lower for a better score.
  [[nodiscard]] int place() const { return field(52, 12); }
  bool operator<(const Candidate& other) const { return bits_ < other.bits_; }

 private:
  [[nodiscard]] int field(int first, int count) const {
    return static_cast<int>((bits_ >> first) & ((1U << count) - 1));
  }
  std::uint64_t bits_ = 0;
};

float squared(cv::Point2f vector) { return vector.dot(vector); }

/// The kept limbs, filed by their centres. Two whose ends are near have centres that are as near.
class KeptLimbs {
 public:
  KeptLimbs(cv::Size image, float separation, float longest)
      : separation_(separation),
        cell_(std::max(separation * longest, static_cast<float>(cv::norm(cv::Point(image))) / kMaxCells)),
        newest_(cellAt(cv::Point2f(cv::Size2f(image))).y + 3, cellAt(cv::Point2f(cv::Size2f(image))).x + 3, -1) {}

  void addUnlessCrowded(const Limb& limb) {
    const cv::Point cell = cellAt((limb.from + limb.to) / 2);
    for (int around = 0; around < 9 && separation_ > 0; ++around) {
      for (int i = newest_(cell + cv::Point(around % 3 - 1, around / 3 - 1)); i >= 0; i = older_[i]) {
        if (alike(limb, limbs_[i])) return;
      }
    }
    older_.push_back(newest_(cell));
    newest_(cell) = static_cast<int>(limbs_.size());
    limbs_.push_back(limb);
  }

  [[nodiscard]] std::vector<Limb>& limbs() { return limbs_; }

 private:
  static constexpr float kMaxCells = 256;

  /// With a ring of empty cells around the image.
  [[nodiscard]] cv::Point cellAt(cv::Point2f point) const {
    return {cvFloor(point.x / cell_) + 1, cvFloor(point.y / cell_) + 1};
  }

  [[nodiscard]] bool alike(const Limb& a, const Limb& b) const {
    const float near = separation_ * separation_ * std::min(squared(a.to - a.from), squared(b.to - b.from));
    return std::max(squared(a.from - b.from), squared(a.to - b.to)) < near ||
           std::max(squared(a.from - b.to), squared(a.to - b.from)) < near;
  }

  float separation_;
  float cell_;
  cv::Mat_<int> newest_;    ///< For each cell, the head of its chain.
  std::vector<int> older_;  ///< For each limb, the next in its chain.
  std::vector<Limb> limbs_;
};

/// By counting, which is several times faster here than comparing. Equal scores stay in no fixed order.
std::vector<Candidate> sortedByScore(const std::vector<Candidate>& candidates) {
  std::array<int, 1 << 12> ends{};
  for (const Candidate& candidate : candidates) ++ends[candidate.place()];
  std::partial_sum(ends.begin(), ends.end(), ends.begin());
  std::vector<Candidate> sorted(candidates.size());
  for (const Candidate& candidate : candidates) sorted[--ends[candidate.place()]] = candidate;
  return sorted;
}

std::vector<Limb> selectIn(std::vector<Candidate> candidates, const CanvasImage& image,
                           std::span<const LimbShape> shapes, const LimbOptions& options) {
  const float longest =
      std::ranges::max(shapes, {}, [](const LimbShape& shape) { return shape.size.length; }).size.length;
  KeptLimbs kept(image.reducedSize() * image.reduction, options.separation,
                 longest * static_cast<float>(image.reduction));
  const std::size_t limit = options.maxLimbs.value_or(std::numeric_limits<int>::max());
  auto settled = candidates.begin();
  for (auto next = candidates.begin(); next != candidates.end() && kept.limbs().size() < limit; ++next) {
    if (next == settled) {
      settled = std::find_if(next, candidates.end(), [&](Candidate other) { return other.place() != next->place(); });
      std::sort(next, settled);
    }
    kept.addUnlessCrowded(next->toLimb(image, shapes));
  }
  return std::move(kept.limbs());
}

}  // namespace

std::vector<std::vector<Limb>> selectLimbs(std::span<const engine::AppendList::Entry> entries, const CanvasPlan& plan,
                                           std::span<const LimbShape> shapes, const LimbOptions& options) {
  const std::vector<int>& firstPixels = plan.firstPixels();
  std::vector<std::vector<Candidate>> candidates(firstPixels.size());
  if (candidates.size() == 1) candidates.front().reserve(entries.size());
  for (const auto& [key, payload] : entries) {
    const auto first = std::ranges::upper_bound(firstPixels, static_cast<int>(key / 2)) - 1;
    candidates[first - firstPixels.begin()].emplace_back(key - 2 * *first, payload);
  }
  std::vector<std::vector<Limb>> limbs;
  limbs.reserve(candidates.size());
  for (std::size_t image = 0; image < candidates.size(); ++image)
    limbs.push_back(selectIn(sortedByScore(candidates[image]), plan.images()[image], shapes, options));
  return limbs;
}

}  // namespace fragsight
