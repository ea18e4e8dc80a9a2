#include "passes/tracker/patch.hpp"

#include <algorithm>

namespace fragsight {
namespace {

/// In grey levels. A camera's noise, smoothed, stays under it.
constexpr float kMinDeviation = 2.5F;

}  // namespace

std::optional<ViewPatch> ViewPatch::cut(const cv::Mat_<float>& view, cv::Point corner) {
  const auto shifted = [&](int x, int y) { return view(cv::Rect(corner + cv::Point(x, y), cv::Size(kSide, kSide))); };
  cv::Scalar mean;
  cv::Scalar deviation;
  cv::meanStdDev(shifted(0, 0), mean, deviation);
  if (deviation[0] < kMinDeviation) return std::nullopt;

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
  arrange(pattern, patch.pattern_.data());
  arrange(across, patch.across_.data());
  arrange(down, patch.down_.data());
  return patch;
}

float ViewPatch::correlationAt(const cv::Mat_<float>& view, cv::Point shift) const {
  return correlate(&view(corner_ + shift), view.step[0] / sizeof(float), pattern_.data());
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
  constexpr int kMaxSteps = 4;
  const cv::Matx22f solver = (structure_ + cv::Matx22f::eye() * 0.02F * cv::trace(structure_)).inv();
  const auto limit = static_cast<float>(reach + 2);
  Sighting sighting{reach > 0 ? search(view, reach) : cv::Point(), 0};
  for (int step = 0; step < kMaxSteps; ++step) {
    const cv::Point whole(cvFloor(sighting.shift.x), cvFloor(sighting.shift.y));
    const cv::Point2f part = sighting.shift - cv::Point2f(whole);
    const cv::Vec3f likeness = correlateBetween(&view(corner_ + whole), view.step[0] / sizeof(float), part,
                                                {pattern_.data(), across_.data(), down_.data()});
    sighting.correlation = likeness[0];
    const cv::Vec2f move = solver * cv::Vec2f(likeness[1], likeness[2]);
    sighting.shift = {std::clamp(sighting.shift.x - move[0], -limit, limit),
                      std::clamp(sighting.shift.y - move[1], -limit, limit)};
    if (move.dot(move) < 0.01F) break;
  }
  return sighting;
}

}  // namespace fragsight
