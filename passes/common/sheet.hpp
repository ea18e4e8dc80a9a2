#pragma once

#include <opencv2/core/types.hpp>
#include <vector>

namespace fragsight {

/// A rectangle of an image at one scale, its level, and its place in an atlas.
struct Patch {
  cv::Size level;  ///< The size that the whole frame has at this level.
  cv::Rect area;   ///< In the level's pixels. It may reach past the level's edges.
  int tag = 0;     ///< The caller's own.
  cv::Point origin{};
};

/// One atlas. Most frames fit in one; a larger one is worked through sheet by sheet in the same memory.
struct Sheet {
  cv::Size size;
  std::vector<Patch> patches;
};

/// A rectangle as shaders/common/corners.glsl takes it.
inline cv::Vec4i cornersOf(const cv::Rect& area) { return {area.x, area.y, area.br().x, area.br().y}; }

/// Gives each patch an origin. Requires that none is larger than `maxSide`.
/// If all widths share a factor, so do all origins' x; likewise for heights.
std::vector<Sheet> packSheets(std::vector<Patch> patches, int maxSide);

}  // namespace fragsight
