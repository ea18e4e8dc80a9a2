#include "passes/common/sheet.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

namespace fragsight {
namespace {

/// Tables have a row for each patch, and every device allows textures this tall.
constexpr std::size_t kMostPatches = 16384;

/// The lower outline of what has been placed, from left to right.
class Skyline {
 public:
  explicit Skyline(cv::Size limit) : limit_(limit) {}

  /// The highest place where the size fits, which is then taken.
  std::optional<cv::Point> place(cv::Size size) {
    std::optional<cv::Point> best;
    for (auto step = steps_.begin(); step != steps_.end() && step->x + size.width <= limit_.width; ++step) {
      int y = 0;
      for (auto under = step; under != steps_.end() && under->x < step->x + size.width; ++under)
        y = std::max(y, under->y);
      if (y + size.height <= limit_.height && (!best || y < best->y)) best = cv::Point(step->x, y);
    }
    if (best) cover({*best, size});
    return best;
  }

 private:
  void cover(cv::Rect area) {
    const auto first = std::ranges::lower_bound(steps_, area.x, {}, &cv::Point::x);
    const auto last = std::ranges::upper_bound(steps_, area.br().x, {}, &cv::Point::x);
    const cv::Point after(area.br().x, std::prev(last)->y);
    steps_.insert(steps_.erase(first, last), {{area.x, area.br().y}, after});
  }

  cv::Size limit_;
  std::vector<cv::Point> steps_{{0, 0}};
};

struct Packing {
  Sheet sheet;
  std::vector<Patch> leftOver;
};

Packing fill(const std::vector<Patch>& patches, cv::Size limit) {
  Packing packing;
  Skyline skyline(limit);
  for (Patch patch : patches) {
    const auto origin = packing.sheet.patches.size() < kMostPatches ? skyline.place(patch.area.size()) : std::nullopt;
    if (!origin) {
      packing.leftOver.push_back(patch);
      continue;
    }
    patch.origin = *origin;
    packing.sheet.patches.push_back(patch);
    packing.sheet.size = (cv::Rect({}, packing.sheet.size) | cv::Rect(*origin, patch.area.size())).size();
  }
  return packing;
}

/// Passes run over the gaps too, so several widths are tried and the smallest sheet is taken.
Packing fillTightly(const std::vector<Patch>& patches, int maxSide) {
  double area = 0;
  for (const Patch& patch : patches) area += patch.area.area();
  Packing best = fill(patches, {maxSide, maxSide});
  if (!best.leftOver.empty()) return best;
  for (int percent = 60; percent <= 160; percent += 4) {
    const int width = std::min(static_cast<int>(std::sqrt(area) * percent / 100), maxSide);
    Packing packing = fill(patches, {width, maxSide});
    if (packing.leftOver.empty() && packing.sheet.size.area() < best.sheet.size.area()) best = std::move(packing);
  }
  return best;
}

}  // namespace

std::vector<Sheet> packSheets(std::vector<Patch> patches, int maxSide) {
  std::ranges::stable_sort(patches, std::greater(), [](const Patch& patch) { return patch.area.height; });
  std::vector<Sheet> sheets;
  while (!patches.empty()) {
    Packing packing = fillTightly(patches, maxSide);
    CV_Assert(!packing.sheet.patches.empty());
    sheets.push_back(std::move(packing.sheet));
    patches = std::move(packing.leftOver);
  }
  return sheets;
}

}  // namespace fragsight
