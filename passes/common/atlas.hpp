#pragma once

#include <opencv2/core/types.hpp>
#include <vector>

// This folder has what several pipelines share. This header packs tiles into atlas pages, and suppression.hpp does
// non-maximum suppression. model_file.hpp and safetensors.hpp are for model files, and whole_file.hpp and text.hpp for
// any file. The rest are small helpers for host timers, threads, wide instructions, and code that CUDA shares.
namespace fragsight {

/// A rectangle of an image at one scale, its level, and its place in an atlas.
struct AtlasTile {
  cv::Size level;  ///< The size that the whole frame has at this level.
  cv::Rect area;   ///< In the level's pixels. It may reach past the level's edges.
  int tag = 0;     ///< The caller's own.
  cv::Point origin{};
};

/// One texture of tiles. Most frames fit in one page; a larger frame is worked through page by page in the same memory.
struct AtlasPage {
  cv::Size size;
  std::vector<AtlasTile> tiles;
};

/// A rectangle as shaders/common/corners.glsl takes it.
inline cv::Vec4i cornersOf(const cv::Rect& area) { return {area.x, area.y, area.br().x, area.br().y}; }

/// Gives each tile an origin. Requires that none is larger than `maxSide`.
/// If all widths share a factor, so do all origins' x; likewise for heights.
std::vector<AtlasPage> packAtlas(std::vector<AtlasTile> tiles, int maxSide);

}  // namespace fragsight
