#include "passes/common/atlas.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

namespace fragsight {
namespace {

/// Tables have a row for each tile, and every device allows textures this tall.
constexpr std::size_t kMaxTiles = 16384;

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

struct PackedPage {
  AtlasPage page;
  std::vector<AtlasTile> leftOver;
};

PackedPage fill(const std::vector<AtlasTile>& tiles, cv::Size limit) {
  PackedPage packed;
  Skyline skyline(limit);
  for (AtlasTile tile : tiles) {
    const auto origin = packed.page.tiles.size() < kMaxTiles ? skyline.place(tile.area.size()) : std::nullopt;
    if (!origin) {
      packed.leftOver.push_back(tile);
      continue;
    }
    tile.origin = *origin;
    packed.page.tiles.push_back(tile);
    packed.page.size = (cv::Rect({}, packed.page.size) | cv::Rect(*origin, tile.area.size())).size();
  }
  return packed;
}

/// The area of the page that `fill` would make, if that holds all tiles and is under `toBeat`.
std::optional<int> areaUnder(int toBeat, const std::vector<AtlasTile>& tiles, cv::Size limit) {
  Skyline skyline(limit);
  cv::Size size;
  for (const AtlasTile& tile : tiles) {
    const auto origin = skyline.place(tile.area.size());
    if (!origin) return std::nullopt;
    size = {std::max(size.width, origin->x + tile.area.width), std::max(size.height, origin->y + tile.area.height)};
    if (size.area() >= toBeat) return std::nullopt;
  }
  return size.area();
}

/// Passes run over the gaps too, so several widths are tried and the smallest page is taken.
PackedPage fillTightly(const std::vector<AtlasTile>& tiles, int maxSide) {
  double area = 0;
  for (const AtlasTile& tile : tiles) area += tile.area.area();
  PackedPage widest = fill(tiles, {maxSide, maxSide});
  if (!widest.leftOver.empty()) return widest;
  int bestArea = widest.page.size.area();
  int bestWidth = maxSide;
  for (int percent = 60; percent <= 160; percent += 4) {
    const int width = std::min(static_cast<int>(std::sqrt(area) * percent / 100), maxSide);
    if (const auto smaller = areaUnder(bestArea, tiles, {width, maxSide})) {
      bestArea = *smaller;
      bestWidth = width;
    }
  }
  return fill(tiles, {bestWidth, maxSide});
}

}  // namespace

std::vector<AtlasPage> packAtlas(std::vector<AtlasTile> tiles, int maxSide) {
  std::ranges::stable_sort(tiles, std::greater(), [](const AtlasTile& tile) { return tile.area.height; });
  std::vector<AtlasPage> pages;
  while (!tiles.empty()) {
    PackedPage packed = fillTightly(tiles, maxSide);
    CV_Assert(!packed.page.tiles.empty());
    pages.push_back(std::move(packed.page));
    tiles = std::move(packed.leftOver);
  }
  return pages;
}

}  // namespace fragsight
