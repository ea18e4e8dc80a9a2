#include "passes/common/suppression.hpp"

#include <algorithm>
#include <cmath>

namespace fragsight {
namespace {

/// The kept boxes, filed by where they lie, so that a huge image does not compare every pair.
class BoxGrid {
 public:
  explicit BoxGrid(std::span<const Detection> candidates)
      : side_(std::clamp(static_cast<int>(std::sqrt(candidates.size()) / 8), 1, 256)),
        cells_(static_cast<std::size_t>(side_) * side_) {
    for (const Detection& candidate : candidates) bounds_ |= candidate.box;
  }

  /// Whether `collides` holds for the index of any box near this one.
  template <typename Collides>
  [[nodiscard]] bool any(const cv::Rect2f& box, Collides collides) const {
    const cv::Rect span = cellsUnder(box);
    for (int y = span.y; y < span.br().y; ++y) {
      for (int x = span.x; x < span.br().x; ++x) {
        if (std::ranges::any_of(cells_[y * side_ + x], collides)) return true;
      }
    }
    return false;
  }

  void add(const cv::Rect2f& box, std::size_t index) {
    const cv::Rect span = cellsUnder(box);
    for (int y = span.y; y < span.br().y; ++y) {
      for (int x = span.x; x < span.br().x; ++x) cells_[y * side_ + x].push_back(index);
    }
  }

 private:
  [[nodiscard]] cv::Point cellAt(cv::Point2f point) const {
    const auto index = [this](float share) {
      return std::clamp(static_cast<int>(share * static_cast<float>(side_)), 0, side_ - 1);
    };
    return {index((point.x - bounds_.x) / bounds_.width), index((point.y - bounds_.y) / bounds_.height)};
  }
  [[nodiscard]] cv::Rect cellsUnder(const cv::Rect2f& box) const {
    return {cellAt(box.tl()), cellAt(box.br()) + cv::Point(1, 1)};
  }

  int side_;
  cv::Rect2f bounds_;
  std::vector<std::vector<std::size_t>> cells_;
};

}  // namespace

std::vector<std::size_t> nonMaxSuppressionIndices(std::span<const Detection> candidates, const Suppresses& suppresses,
                                                  std::size_t limit) {
  std::vector<std::size_t> kept;
  BoxGrid grid(candidates);
  for (std::size_t index = 0; index < candidates.size() && kept.size() < limit; ++index) {
    if (grid.any(candidates[index].box, [&](std::size_t better) { return suppresses(better, index); })) continue;
    kept.push_back(index);
    grid.add(candidates[index].box, index);
  }
  return kept;
}

std::vector<std::size_t> nonMaxSuppressionIndices(std::span<const Detection> candidates, float overlap,
                                                  std::size_t limit) {
  const auto sharesMore = [&](std::size_t better, std::size_t worse) {
    const cv::Rect2f& box = candidates[worse].box;
    const cv::Rect2f& kept = candidates[better].box;
    return (box & kept).area() > overlap * std::min(box.area(), kept.area());
  };
  return nonMaxSuppressionIndices(candidates, sharesMore, limit);
}

std::vector<Detection> nonMaxSuppression(std::span<const Detection> candidates, float overlap, std::size_t limit) {
  std::vector<Detection> kept;
  for (const std::size_t index : nonMaxSuppressionIndices(candidates, overlap, limit))
    kept.push_back(candidates[index]);
  return kept;
}

}  // namespace fragsight
