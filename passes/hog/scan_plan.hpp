#pragma once

#include <cstdint>
#include <vector>

#include <fragsight/detector.hpp>

#include "passes/common/atlas.hpp"

namespace fragsight {

inline float defaultMinSize(const HogModel& model) { return model.minSize.value_or(model.object.height); }

/// Which windows to score. A scale is the number of the frame's pixels to one of a level's.
struct ScanRange {
  /// Takes what the options leave open from the model. Throws if one is out of range.
  ScanRange(const HogModel& model, const DetectorOptions& options);

  double firstScale;
  double lastScale;
  double step;
  cv::Size padding;
  /// Holds a padded 1080p pyramid, and bounds the memory that any larger image takes.
  int pageSide = 6144;
};

/// Where every window of one frame size lies, in the image and in the atlases.
/// Windows are numbered level by level, finest first, then along rows.
class ScanPlan {
 public:
  struct Level {
    cv::Size size;
    cv::Size windows;
    int firstWindow;
  };
  /// The windows in one tile, in its level's grid. Where a level is cut up, it also scores a ring of its
  /// neighbours' windows, so that peaks are judged as if there were no seam.
  struct TileWindows {
    int level;
    cv::Rect scored;
    cv::Rect reported;
  };
  struct WindowLocation {
    int level;
    cv::Point window;
  };

  ScanPlan(cv::Size frame, const HogGeometry& geometry, const ScanRange& range);

  [[nodiscard]] cv::Size frame() const { return frame_; }
  [[nodiscard]] const std::vector<Level>& levels() const { return levels_; }
  [[nodiscard]] const std::vector<AtlasPage>& pages() const { return pages_; }
  [[nodiscard]] const TileWindows& windowsOf(const AtlasTile& tile) const { return tileWindows_[tile.tag]; }
  /// What to add to a window's place in its level to get its grid position in the page.
  [[nodiscard]] cv::Point positionOffset(const AtlasTile& tile) const;

  [[nodiscard]] int windowCount() const { return windowCount_; }
  /// The most windows that can each beat their eight neighbours.
  [[nodiscard]] int maxPeaks() const;
  [[nodiscard]] WindowLocation locate(std::uint32_t window) const;
  /// Takes a rectangle from a window's pixels to the frame's.
  [[nodiscard]] cv::Rect2f toFrame(std::uint32_t window, const cv::Rect2f& box) const;

 private:
  void chooseLevels(cv::Size window, const ScanRange& range);
  std::vector<AtlasTile> cutTiles(const HogGeometry& geometry, int pageSide);

  cv::Size frame_;
  cv::Size stride_;
  cv::Size padding_;
  int windowCount_ = 0;
  std::vector<Level> levels_;
  std::vector<TileWindows> tileWindows_;
  std::vector<AtlasPage> pages_;
};

}  // namespace fragsight
