#include "passes/fft/canvas_plan.hpp"

#include <algorithm>
#include <cmath>

#include "engine/arithmetic.hpp"
#include "passes/fft/lengths.hpp"

namespace fragsight {
namespace {

/// Bounds the memory: a round's textures at 1280 pixels a side, and the kernels' spectra at about 400 MB.
/// Only margins that would leave too little of a tile make it larger.
int longestSide(const CanvasNeeds& needs) {
  const int affordable = std::min(1280, static_cast<int>(std::sqrt(1e8 / needs.kernels)));
  const int margin = std::max(needs.reach.width, needs.reach.height) + needs.context;
  return std::min(transformLength(std::max(affordable, 4 * margin)), kMaxTransformLength);
}

/// Equal parts, as few as fit.
std::vector<cv::Range> cut(int length, int reach, int context, int longest) {
  const int count = length + 2 * reach <= longest ? 1 : divideUp(length, longest - 2 * (reach + context));
  const int step = divideUp(length, count);
  std::vector<cv::Range> parts;
  for (int start = 0; start < length; start += step) parts.emplace_back(start, std::min(start + step, length));
  return parts;
}

cv::Rect widened(const cv::Rect& area, cv::Size margin) {
  return {area.tl() - cv::Point(margin), area.size() + margin * 2};
}

}  // namespace

cv::Size CanvasImage::reducedSize() const {
  return {divideUp(size.width, reduction), divideUp(size.height, reduction)};
}

CanvasPlan::CanvasPlan(std::vector<CanvasImage> images, const CanvasNeeds& needs) : images_(std::move(images)) {
  const int longest = longestSide(needs);
  std::vector<AtlasTile> tiles;
  for (int index = 0, pixels = 0; index < std::ssize(images_); pixels += images_[index++].size.area()) {
    firstPixels_.push_back(pixels);
    const cv::Size size = images_[index].reducedSize();
    for (const cv::Range& rows : cut(size.height, needs.reach.height, needs.context, longest)) {
      for (const cv::Range& columns : cut(size.width, needs.reach.width, needs.context, longest)) {
        const cv::Rect reported(columns.start, rows.start, columns.size(), rows.size());
        const cv::Rect valid = widened(reported, {needs.context, needs.context}) & cv::Rect({}, size);
        cv::Rect area = widened(valid, needs.reach);
        area.width = roundUp(area.width, kTransformAlignment);
        area.height = roundUp(area.height, kTransformAlignment);
        tiles.push_back({size, area, static_cast<int>(regions_.size())});
        regions_.push_back({index, valid, reported});
      }
    }
  }
  if (images_.size() == 1) {
    // Its tiles are alike, so packing gains nothing, and a plane of one tile takes least memory.
    for (const AtlasTile& tile : tiles) pages_.push_back({tile.area.size(), {tile}});
  } else {
    pages_ = packAtlas(std::move(tiles), longest);
  }
  for (const AtlasPage& page : pages_) {
    plane_.width = std::max(plane_.width, transformLength(page.size.width));
    plane_.height = std::max(plane_.height, transformLength(page.size.height));
  }
}

}  // namespace fragsight
