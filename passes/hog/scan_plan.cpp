#include "passes/hog/scan_plan.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "engine/arithmetic.hpp"
#include "engine/fail.hpp"
#include "passes/core/frame_texture.hpp"
#include "passes/hog/layout.hpp"

namespace fragsight {
namespace {

/// A gradient looks this far to each side.
constexpr int kApron = 1;

/// The window's margin around the object or an eighth of the window, whichever is more, in whole strides.
int defaultPadding(int window, float objectStart, float objectEnd, int stride) {
  const float margin = std::max(objectStart, static_cast<float>(window) - objectEnd);
  return roundUp(std::max(cvCeil(margin), window / 8), stride);
}

cv::Size tileSize(cv::Size windows, const HogGeometry& geometry, const HogLayout& layout) {
  const cv::Size stride = geometry.stride;
  const cv::Size gradients = cv::Size((windows.width - 1) * stride.width, (windows.height - 1) * stride.height) +
                             geometry.window + layout.context * 2;
  return {roundUp(roundUp(gradients.width, stride.width) + 2 * kApron, layout.alignment.width),
          roundUp(gradients.height + 2 * kApron, layout.alignment.height)};
}

}  // namespace

ScanRange::ScanRange(const HogModel& model, const DetectorOptions& options)
    : firstScale(options.minSize.value_or(defaultMinSize(model)) / model.object.height),
      lastScale(options.maxSize.value_or(std::numeric_limits<float>::infinity()) / model.object.height),
      step(options.scaleStep.value_or(model.scaleStep)) {
  const auto& [window, stride] = std::pair(model.geometry.window, model.geometry.stride);
  const cv::Rect2f& object = model.object;
  padding = options.padding.value_or(cv::Size(defaultPadding(window.width, object.x, object.br().x, stride.width),
                                              defaultPadding(window.height, object.y, object.br().y, stride.height)));
  constexpr double kTallest = 1e6;
  const double smallest = options.minSize.value_or(defaultMinSize(model));
  requireRange("the minimum size", smallest, object.height / 16, kTallest);
  if (options.maxSize && *options.maxSize < smallest) {
    fail(ErrorKind::Argument, "the maximum size is {:g}; it must be at least the minimum size, {:g}", *options.maxSize,
         smallest);
  }
  requireRange("the maximum size", options.maxSize.value_or(smallest), 0, kTallest);
  requireRange("the scale step", step, 1.01, 4);
  requireRange("the padding's width", padding.width, 0, 1024);
  requireRange("the padding's height", padding.height, 0, 1024);
}

ScanPlan::ScanPlan(cv::Size frame, const HogGeometry& geometry, const ScanRange& range)
    : frame_(frame), stride_(geometry.stride), padding_(range.padding) {
  chooseLevels(geometry.window, range);
  // Textures have a texel for each grid position, so a finer stride gets a smaller page. Any page holds some windows.
  const int affordable = range.pageSide * std::min({stride_.width, stride_.height, 8}) / 8;
  const cv::Size few = tileSize({4, 4}, geometry, HogLayout(geometry));
  const int side = std::max({affordable, 2 * few.width, 2 * few.height});
  pages_ = packAtlas(cutTiles(geometry, side), side);
}

void ScanPlan::chooseLevels(cv::Size window, const ScanRange& range) {
  const auto sizeAt = [this](double scale) {
    return cv::Size(cvRound(frame_.width / scale), cvRound(frame_.height / scale));
  };
  const cv::Size largest = sizeAt(std::min(range.firstScale, 1.0));
  if (largest.width < window.width || largest.height < window.height) return;
  if (range.firstScale < 1 && static_cast<double>(largest.width) * largest.height > kMaxPixels) {
    fail(ErrorKind::Argument,
         "to find objects that small the image would be enlarged to {}x{}, past the limit of {:g} megapixels; raise "
         "the minimum size",
         largest.width, largest.height, kMaxPixels / 1e6);
  }
  std::int64_t count = 0;
  double scale = range.firstScale;
  while (scale <= range.lastScale * (1 + 1e-6)) {
    const cv::Size size = sizeAt(scale);
    const cv::Size slack = size + padding_ * 2 - window;
    if (slack.width < 0 || slack.height < 0 || size.width * 2 < window.width || size.height * 2 < window.height) break;
    const cv::Size windows(slack.width / stride_.width + 1, slack.height / stride_.height + 1);
    levels_.push_back({size, windows, static_cast<int>(count)});
    count += static_cast<std::int64_t>(windows.width) * windows.height;
    if (count > std::numeric_limits<int>::max()) {
      fail(ErrorKind::Argument, "the image has over 2^31 windows; raise the minimum size or the scale step");
    }
    scale *= range.step;
  }
  windowCount_ = static_cast<int>(count);
}

std::vector<AtlasTile> ScanPlan::cutTiles(const HogGeometry& geometry, int pageSide) {
  const HogLayout layout(geometry);
  // Tiles of up to half a page's side pack well. Two of their windows each way may be the ring.
  const cv::Size room = cv::Size(pageSide, pageSide) / 2 - tileSize({3, 3}, geometry, layout) - layout.alignment;
  const cv::Size most(std::max(room.width / stride_.width, 1), std::max(room.height / stride_.height, 1));
  std::vector<AtlasTile> tiles;
  for (int index = 0; index < std::ssize(levels_); ++index) {
    const Level& level = levels_[index];
    const cv::Rect all({}, level.windows);
    for (int y = 0; y < all.height; y += most.height) {
      for (int x = 0; x < all.width; x += most.width) {
        const cv::Rect reported = cv::Rect({x, y}, most) & all;
        const cv::Rect scored = (reported - cv::Point(1, 1) + cv::Size(2, 2)) & all;
        const cv::Point corner = cv::Point(scored.x * stride_.width - kApron, scored.y * stride_.height - kApron) -
                                 cv::Point(padding_ + layout.context);
        tiles.push_back(
            {level.size, {corner, tileSize(scored.size(), geometry, layout)}, static_cast<int>(tileWindows_.size())});
        tileWindows_.push_back({index, scored, reported});
      }
    }
  }
  return tiles;
}

cv::Point ScanPlan::positionOffset(const AtlasTile& tile) const {
  return cv::Point(tile.origin.x / stride_.width, tile.origin.y / stride_.height) - windowsOf(tile).scored.tl();
}

int ScanPlan::maxPeaks() const {
  int peaks = 0;
  for (const Level& level : levels_) peaks += divideUp(level.windows.width, 2) * divideUp(level.windows.height, 2);
  return peaks;
}

ScanPlan::WindowLocation ScanPlan::locate(std::uint32_t window) const {
  const auto level = std::prev(std::ranges::upper_bound(levels_, static_cast<int>(window), {}, &Level::firstWindow));
  const int index = static_cast<int>(window) - level->firstWindow;
  return {static_cast<int>(level - levels_.begin()), {index % level->windows.width, index / level->windows.width}};
}

cv::Rect2f ScanPlan::toFrame(std::uint32_t window, const cv::Rect2f& box) const {
  const auto [level, place] = locate(window);
  const cv::Point2f corner = cv::Point(place.x * stride_.width, place.y * stride_.height) - cv::Point(padding_);
  const float across = static_cast<float>(frame_.width) / static_cast<float>(levels_[level].size.width);
  const float down = static_cast<float>(frame_.height) / static_cast<float>(levels_[level].size.height);
  return {(corner.x + box.x) * across, (corner.y + box.y) * down, box.width * across, box.height * down};
}

}  // namespace fragsight
