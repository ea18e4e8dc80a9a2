#include "passes/cnn/window_plan.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "engine/fail.hpp"
#include "passes/cnn/conv_layer.hpp"
#include "passes/pyramid/pyramid.hpp"

namespace fragsight {
namespace {

constexpr double kMaxFaceSize = 1e6;
/// For the layers' results. With the shipped models at stride 4 that is a 1080p pyramid in one page.
constexpr double kPageBytes = 256e6;
constexpr int kMaxPositions = (1 << 29) - 1;  // So that a list's keys fit 32 bits.

std::vector<cv::Size> levelsOf(cv::Size frame, const WindowRange& range) {
  std::vector<cv::Size> levels;
  for (double scale = range.firstScale; scale <= range.lastScale; scale *= range.step) {
    const cv::Size2d size(frame.width / scale, frame.height / scale);
    if (std::round(std::min(size.width, size.height)) < range.smallestSide) break;
    if (scale < 1 && size.area() > kMaxPixels) {
      fail(ErrorKind::Argument,
           "to find faces that small the image would be enlarged to {:.0f}x{:.0f}, past the limit of {:g} megapixels; "
           "raise the minimum size",
           size.width, size.height, kMaxPixels / 1e6);
    }
    levels.emplace_back(size);
  }
  return levels;
}

}  // namespace

WindowRange::WindowRange(const FaceNetwork& network, const FaceOptions& options)
    : window(network.window()),
      stride(options.stride.value_or(network.widestStride())),
      step(options.scaleStep.value_or(network.scaleStep)) {
  if (stride < 1 || !std::has_single_bit(static_cast<unsigned>(stride)) || stride > network.widestStride()) {
    fail(ErrorKind::Argument, "the stride is {}; it must be a power of two from 1 to {}", stride,
         network.widestStride());
  }
  requireRange("the scale step", step, 1.01, 4);
  // A level answers for faces up to half the model's step from its own size, either way.
  const double smallest = network.faceSize / std::sqrt(network.scaleStep);
  requireRange("the minimum size", options.minSize.value_or(smallest), network.faceSize / 4, kMaxFaceSize);
  firstScale = options.minSize ? *options.minSize / smallest : 1;
  const double largest = options.maxSize.value_or(kMaxFaceSize);
  requireRange("the maximum size", largest, options.minSize.value_or(std::floor(smallest)), kMaxFaceSize);
  lastScale = std::max(largest / smallest, firstScale);

  smallestSide = cvCeil(smallest / std::sqrt(network.scaleStep));
  padding = roundUp(divideUp(window - smallestSide, 2), network.widestStride());
  // The fallback works on 2x2 grid positions at once.
  alignment = std::max(kPixelsPerTexel, 2 * network.widestStride());
  const double affordable = std::sqrt(kPageBytes / bytesForEachPixel(convLayers(network, stride)));
  pageSide = std::clamp(static_cast<int>(affordable), 2 * window + alignment, 4000) / alignment * alignment;
}

WindowPlan::WindowPlan(cv::Size frame, const WindowRange& range) : frame_(frame), stride_(range.stride) {
  const int most = (range.pageSide - range.window) / stride_ + 1;
  const auto pixelsFor = [&](int windows) { return roundUp((windows - 1) * stride_ + range.window, range.alignment); };
  const auto windowsIn = [&](int side) { return (side + 2 * range.padding - range.window) / stride_ + 1; };
  std::vector<AtlasTile> tiles;
  double pixels = 0;
  for (const cv::Size level : levelsOf(frame, range)) {
    const cv::Rect all(0, 0, windowsIn(level.width), windowsIn(level.height));
    for (int y = 0; y < all.height; y += most) {
      for (int x = 0; x < all.width; x += most) {
        const cv::Size windows = (cv::Rect(x, y, most, most) & all).size();
        const cv::Rect area(x * stride_ - range.padding, y * stride_ - range.padding, pixelsFor(windows.width),
                            pixelsFor(windows.height));
        tiles.push_back({level, area, static_cast<int>(windowCounts_.size())});
        windowCounts_.push_back(windows);
        pixels += area.area();
      }
    }
  }
  const auto requireFewPositions = [](double positions) {
    if (positions <= kMaxPositions) return;
    fail(ErrorKind::Argument, "the image has over 2^29 windows; raise the minimum size, the scale step or the stride");
  };
  requireFewPositions(pixels / (stride_ * stride_));  // Before the packing, which would take long.
  pages_ = packAtlas(std::move(tiles), range.pageSide);
  for (const AtlasPage& page : pages_) {
    firstPositions_.push_back(firstPositions_.back() + (page.size / stride_).area());
    requireFewPositions(firstPositions_.back());
  }
}

std::optional<WindowPlan::Window> WindowPlan::windowAt(int position) const {
  const auto first = std::ranges::upper_bound(firstPositions_, position) - 1;
  const AtlasPage& page = pages_[first - firstPositions_.begin()];
  const int across = page.size.width / stride_;
  const cv::Point place = cv::Point((position - *first) % across, (position - *first) / across) * stride_;
  for (const AtlasTile& tile : page.tiles) {
    if (cv::Rect(tile.origin, windowCounts_[tile.tag] * stride_).contains(place))
      return Window{tile.level, place - tile.origin + tile.area.tl()};
  }
  return std::nullopt;
}

}  // namespace fragsight
