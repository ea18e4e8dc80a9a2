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
  explicit Skyline(cv::Size limit) : limit_(limit) { steps_.reserve(64); }

  /// The highest place where the size fits, which is then taken.
  std::optional<cv::Point> place(cv::Size size) {
    std::optional<cv::Point> best;
    for (auto step = steps_.begin(); step != steps_.end() && step->x + size.width <= limit_.width; ++step) {
      if (best && step->y >= best->y) continue;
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

/// The area of the sheet that `fill` would make, if that holds all patches and is under `toBeat`.
std::optional<int> areaUnder(int toBeat, const std::vector<Patch>& patches, cv::Size limit) {
  Skyline skyline(limit);
  cv::Size size;
  for (const Patch& patch : patches) {
    const auto origin = skyline.place(patch.area.size());
    if (!origin) return std::nullopt;
    size = {std::max(size.width, origin->x + patch.area.width), std::max(size.height, origin->y + patch.area.height)};
    if (size.area() >= toBeat) return std::nullopt;
  }
  return size.area();
}

/// Passes run over the gaps too, so several widths are tried and the smallest sheet is taken.
Packing fillTightly(const std::vector<Patch>& patches, int maxSide) {
  double area = 0;
  for (const Patch& patch : patches) area += patch.area.area();
  Packing widest = fill(patches, {maxSide, maxSide});
  if (!widest.leftOver.empty()) return widest;
  int bestArea = widest.sheet.size.area();
  int bestWidth = maxSide;
  for (int percent = 60; percent <= 160; percent += 4) {
    const int width = std::min(static_cast<int>(std::sqrt(area) * percent / 100), maxSide);
    if (const auto smaller = areaUnder(bestArea, patches, {width, maxSide})) {
      bestArea = *smaller;
      bestWidth = width;
    }
  }
  return fill(patches, {bestWidth, maxSide});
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
