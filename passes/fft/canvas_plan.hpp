#pragma once

#include <vector>

#include "passes/common/atlas.hpp"

namespace fragsight {

struct CanvasImage {
  cv::Size size;
  int reduction = 1;  ///< Squares of this many pixels a side are averaged before the transform.

  [[nodiscard]] cv::Size reducedSize() const;
  bool operator==(const CanvasImage&) const = default;
};

struct CanvasNeeds {
  cv::Size reach;   ///< How far from a pixel its result looks.
  int context = 0;  ///< How many neighbours' results must be right too, where an image is cut.
  int kernels = 1;
};

/// How images are laid into the planes that are transformed: a large one cut into tiles that overlap (overlap-save),
/// and small ones side by side. Each has a margin as wide as the reach, so nothing wraps around or leaks.
class CanvasPlan {
 public:
  /// In the reduced image's pixels.
  struct TileRegion {
    int image;
    cv::Rect valid;
    cv::Rect reported;  ///< The tiles' reported parts cover each image once.
  };

  CanvasPlan(std::vector<CanvasImage> images, const CanvasNeeds& needs);

  [[nodiscard]] const std::vector<CanvasImage>& images() const { return images_; }
  /// For each image, the sum of the areas of those before it.
  [[nodiscard]] const std::vector<int>& firstPixels() const { return firstPixels_; }
  /// One size for all pages, so that the kernels have one spectrum.
  [[nodiscard]] cv::Size plane() const { return plane_; }
  [[nodiscard]] const std::vector<AtlasPage>& pages() const { return pages_; }
  [[nodiscard]] const TileRegion& regionOf(const AtlasTile& tile) const { return regions_[tile.tag]; }
  /// What to add to a pixel of the reduced image to get its texel.
  static cv::Point offsetOf(const AtlasTile& tile) { return tile.origin - tile.area.tl(); }

 private:
  std::vector<CanvasImage> images_;
  std::vector<int> firstPixels_;
  std::vector<TileRegion> regions_;
  std::vector<AtlasPage> pages_;
  cv::Size plane_;
};

}  // namespace fragsight
