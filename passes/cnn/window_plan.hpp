#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include <fragsight/face_detector.hpp>

#include "passes/cnn/network.hpp"
#include "passes/common/atlas.hpp"

namespace fragsight {

/// Which windows to score. A scale is the number of the frame's pixels to one of a level's.
struct WindowRange {
  /// Takes what the options leave open from the network. Throws if one is out of range.
  WindowRange(const FaceNetwork& network, const FaceOptions& options);

  int window;
  int stride;
  int padding;       ///< How far windows reach past a level.
  int smallestSide;  ///< Of a level that can hold a face.
  int alignment;     ///< Divides the sides of every tile.
  int pageSide;
  double step;
  double firstScale;
  double lastScale;
};

/// Where the levels of one frame size lie in the atlas pages. A grid position is a point of a page at a multiple of the
/// stride, and grid positions are numbered page by page, then along rows.
class WindowPlan {
 public:
  struct Window {
    cv::Size level;
    cv::Point corner;  ///< In the level's pixels.
  };

  WindowPlan(cv::Size frame, const WindowRange& range);

  [[nodiscard]] cv::Size frame() const { return frame_; }
  [[nodiscard]] const std::vector<AtlasPage>& pages() const { return pages_; }
  /// Past the last page, the number of all grid positions.
  [[nodiscard]] int firstPosition(std::size_t page) const { return firstPositions_[page]; }
  /// Nothing if the grid position's window lies in a gap or straddles tiles.
  [[nodiscard]] std::optional<Window> windowAt(int position) const;

 private:
  cv::Size frame_;
  int stride_;
  std::vector<cv::Size> windowCounts_;  ///< By a tile's tag.
  std::vector<AtlasPage> pages_;
  std::vector<int> firstPositions_{0};
};

}  // namespace fragsight
