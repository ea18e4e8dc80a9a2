#pragma once

#include <vector>

#include <fragsight/hog_model.hpp>

#include "engine/pass.hpp"
#include "passes/common/atlas.hpp"
#include "passes/core/frame_texture.hpp"

// This folder builds image pyramids. A frame is halved into octaves, and each level is resampled from one of them into
// tiles of an atlas page, so that a later pass covers all levels in one run. `Pyramid` does that in GLSL, and
// `CudaPyramid` in CUDA for the face detector. octaves.hpp has the arithmetic that they share.
namespace fragsight {

/// A texel of the texture "pyramid" holds this many 8-bit pixels of a row, so that its bytes are the picture.
constexpr int kPixelsPerTexel = 8;

struct PyramidStyle {
  cv::Size alignment;  ///< Divides the size of every tile. Its width is a multiple of `kPixelsPerTexel`.
  Border border = Border::Reflect;
  bool antialias = false;
  bool colour = false;  ///< A colour frame gives the layers red, green and blue, not one of grey.
};

/// Resamples a frame into atlases of levels. The arithmetic is in integers, so every device gives the same pixels;
/// without `antialias` they are those of `cv::resize` with `INTER_LINEAR_EXACT`.
class Pyramid {
 public:
  Pyramid(engine::Workspace& workspace, const PyramidStyle& style);

  /// For all frames of this size from now on.
  void plan(cv::Size frame, const std::vector<AtlasPage>& pages);
  void load(const FrameTexture& frame);
  /// Fills "pyramid" with one page of the frame loaded last; and `copy`, if given, with the pixels of its first
  /// layer. The gaps between tiles stay as they were there.
  const engine::Texture& render(int page, const engine::BufferRange& copy = {});

  /// A texel for each cell of the page, as large as the alignment: the index of its tile plus one, or 0 in a gap.
  /// Filled by `render`.
  [[nodiscard]] const engine::Texture& indexMap(int page) const { return pages_[page].indexMap; }

 private:
  /// The host writes only `tiles`, and the GPU makes the others from it, so that a new size costs little.
  struct Tables {
    explicit Tables(engine::Device& device) : tiles(device), indexMap(device), taps(device) {}
    cv::Size size;
    int longestSide = 0;  ///< Of any tile.
    bool expanded = false;
    engine::Texture tiles, indexMap, taps;
  };
  /// Of the texture "octaves".
  struct OctaveLayout {
    cv::Size frame;
    cv::Size size;
    int lastOctave = 0;
    bool asPictures = false;
    int rowBits = 0;  ///< This and the next two are as in octaves.glsl.
    cv::Vec4i starts;
    cv::Vec4i pitches;
  };
  [[nodiscard]] int octaveFor(cv::Size frame, cv::Size level) const;
  [[nodiscard]] OctaveLayout layOutOctaves(cv::Size frame, const std::vector<AtlasPage>& pages) const;
  void tabulate(const AtlasPage& page, Tables& tables) const;
  void expand(Tables& tables);

  engine::Workspace* workspace_;
  PyramidStyle style_;
  FramePass halve_;
  engine::Kernel halveInSquares_;  ///< Replaces `halve_` for all but huge frames.
  engine::Pass fillIndexMap_;
  engine::Pass findTaps_;
  engine::Pass resample_;
  engine::Pass resampleAndCopy_;
  const engine::Texture* octaves_ = nullptr;
  OctaveLayout layout_;
  std::vector<Tables> pages_;
};

}  // namespace fragsight
