#include "passes/tracker/patch.hpp"

#include <algorithm>
#include <numeric>

namespace fragsight {
namespace {

constexpr int kSide = ViewPatch::kSide;
constexpr float kArea = kSide * kSide;
/// In grey levels. A camera's noise, smoothed, stays under it.
constexpr float kLeastDeviation = 2.5F;

/// A sum kept by column, so that the compiler may use vectors without reordering it.
struct Sum {
  std::array<float, kSide> columns{};
  [[nodiscard]] float total() const { return std::accumulate(columns.begin(), columns.end(), 0.F); }
};

/// The norm about the mean. It is never so small that noise in a flat window would correlate.
float normOf(const Sum& values, const Sum& squares) {
  const float sum = values.total();
  return std::sqrt(std::max(squares.total() - sum * sum / kArea, kArea * 0.25F));
}

}  // namespace

std::optional<ViewPatch> ViewPatch::cut(const cv::Mat_<float>& view, cv::Point corner) {
  const auto shifted = [&](int x, int y) { return view(cv::Rect(corner + cv::Point(x, y), cv::Size(kSide, kSide))); };
  cv::Scalar mean;
  cv::Scalar deviation;
  cv::meanStdDev(shifted(0, 0), mean, deviation);
  if (deviation[0] < kLeastDeviation) return std::nullopt;

  ViewPatch patch;
  patch.corner_ = corner;
  const double norm = deviation[0] * kSide;
  const cv::Mat pattern = (shifted(0, 0) - mean) / norm;
  cv::Mat across = (shifted(1, 0) - shifted(-1, 0)) / (2 * norm);
  cv::Mat down = (shifted(0, 1) - shifted(0, -1)) / (2 * norm);
  for (cv::Mat* slope : {&across, &down}) *slope -= cv::mean(*slope) + slope->dot(pattern) * pattern;
  patch.structure_ = cv::Matx22d(across.dot(across), across.dot(down), across.dot(down), down.dot(down));
  // Smooth shading looks the same wherever it is.
  if (cv::trace(patch.structure_) < 0.02) return std::nullopt;
  std::copy_n(pattern.ptr<float>(), patch.pattern_.size(), patch.pattern_.begin());
  std::copy_n(across.ptr<float>(), patch.across_.size(), patch.across_.begin());
  std::copy_n(down.ptr<float>(), patch.down_.size(), patch.down_.begin());
  return patch;
}

float ViewPatch::correlationAt(const cv::Mat_<float>& view, cv::Point shift) const {
  Sum values;
  Sum squares;
  Sum products;
  for (int y = 0; y < kSide; ++y) {
    const float* row = &view(corner_.y + shift.y + y, corner_.x + shift.x);
    for (int x = 0; x < kSide; ++x) {
      values.columns[x] += row[x];
      squares.columns[x] += row[x] * row[x];
      products.columns[x] += row[x] * pattern_[y * kSide + x];
    }
  }
  return products.total() / normOf(values, squares);
}

/// Ring by ring outwards, until a place is good enough. Every second pixel will do, since the views are smooth.
cv::Point ViewPatch::search(const cv::Mat_<float>& view, int reach) const {
  constexpr float kGoodEnough = 0.8F;
  cv::Point best;
  float bestMerit = correlationAt(view, best);
  for (int ring = 2; ring <= reach && bestMerit < kGoodEnough; ring += 2) {
    for (int y = -ring; y <= ring; y += 2) {
      for (int x = -ring; x <= ring; x += std::abs(y) == ring ? 2 : 2 * ring) {
        // Of places that look alike, the nearer.
        const float merit = correlationAt(view, {x, y}) - 1e-3F * static_cast<float>(x * x + y * y);
        if (merit > bestMerit) std::tie(best, bestMerit) = std::pair(cv::Point(x, y), merit);
      }
    }
  }
  return best;
}

ViewPatch::Sighting ViewPatch::find(const cv::Mat_<float>& view, int reach) const {
  constexpr int kMostSteps = 4;
  const cv::Matx22f solver = (structure_ + cv::Matx22f::eye() * 0.02F * cv::trace(structure_)).inv();
  const auto limit = static_cast<float>(reach + 2);
  Sighting sighting{reach > 0 ? search(view, reach) : cv::Point(), 0};
  for (int step = 0; step < kMostSteps; ++step) {
    const cv::Point whole(cvFloor(sighting.shift.x), cvFloor(sighting.shift.y));
    const cv::Point2f part = sighting.shift - cv::Point2f(whole);
    Sum values;
    Sum squares;
    Sum products;
    Sum across;
    Sum down;
    for (int y = 0; y < kSide; ++y) {
      const float* upper = &view(corner_.y + whole.y + y, corner_.x + whole.x);
      const float* lower = upper + view.step1();
      for (int x = 0; x < kSide; ++x) {
        const float left = upper[x] + part.y * (lower[x] - upper[x]);
        const float right = upper[x + 1] + part.y * (lower[x + 1] - upper[x + 1]);
        const float value = left + part.x * (right - left);
        values.columns[x] += value;
        squares.columns[x] += value * value;
        products.columns[x] += value * pattern_[y * kSide + x];
        across.columns[x] += value * across_[y * kSide + x];
        down.columns[x] += value * down_[y * kSide + x];
      }
    }
    const float norm = normOf(values, squares);
    sighting.correlation = products.total() / norm;
    const cv::Vec2f move = solver * cv::Vec2f(across.total(), down.total()) / norm;
    sighting.shift = {std::clamp(sighting.shift.x - move[0], -limit, limit),
                      std::clamp(sighting.shift.y - move[1], -limit, limit)};
    if (move.dot(move) < 0.01F) break;
  }
  return sighting;
}

}  // namespace fragsight
