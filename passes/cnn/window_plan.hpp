#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include <fragsight/face_detector.hpp>

#include "passes/cnn/network.hpp"
#include "passes/common/sheet.hpp"

namespace fragsight {

/// Which windows to score. A scale is the number of the frame's pixels to one of a level's.
struct WindowRange {
  /// Takes what the options leave open from the network. Throws if one is out of range.
  WindowRange(const FaceNetwork& network, const FaceOptions& options);

  int window;
  int stride;
  int padding;       ///< How far windows reach past a level.
  int smallestSide;  ///< Of a level that can hold a face.
  int grain;         ///< Divides the sides of every patch.
  int sheetSide;
  double step;
  double firstScale;
  double lastScale;
};

/// Where the levels of one frame size lie in the sheets. A site is a point of a sheet at a multiple of the stride, and
/// sites are numbered sheet by sheet, then along rows.
class WindowPlan {
 public:
  struct Window {
    cv::Size level;
    cv::Point corner;  ///< In the level's pixels.
  };

  WindowPlan(cv::Size frame, const WindowRange& range);

  [[nodiscard]] cv::Size frame() const { return frame_; }
  [[nodiscard]] const std::vector<Sheet>& sheets() const { return sheets_; }
  /// Past the last sheet, the number of all sites.
  [[nodiscard]] int firstSite(std::size_t sheet) const { return firstSites_[sheet]; }
  /// Nothing if the site's window lies in a gap or straddles patches.
  [[nodiscard]] std::optional<Window> windowAt(int site) const;

 private:
  cv::Size frame_;
  int stride_;
  std::vector<cv::Size> windowCounts_;  ///< By a patch's tag.
  std::vector<Sheet> sheets_;
  std::vector<int> firstSites_{0};
};

}  // namespace fragsight
