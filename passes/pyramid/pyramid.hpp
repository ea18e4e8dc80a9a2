#pragma once

#include <vector>

#include <fragsight/hog_model.hpp>

#include "engine/pass.hpp"
#include "passes/common/frame.hpp"
#include "passes/common/sheet.hpp"

namespace fragsight {

/// A texel of the texture "pyramid" holds this many 8-bit pixels of a row, so that its bytes are the picture.
constexpr int kPixelsPerTexel = 8;

struct PyramidStyle {
  cv::Size grain;  ///< Divides the size of every patch. Its width is a multiple of `kPixelsPerTexel`.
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
  void plan(cv::Size frame, const std::vector<Sheet>& sheets);
  void load(const Frame& frame);
  /// Fills "pyramid" with one sheet of the frame loaded last; and `copy`, if given, with the pixels of its first
  /// layer. The gaps between patches stay as they were there.
  const engine::Texture& render(int sheet, const engine::BufferRange& copy = {});

  /// For each grain of the sheet, the index of its patch plus one, or 0 in a gap. Filled by `render`.
  [[nodiscard]] const engine::Texture& owners(int sheet) const { return sheets_[sheet].owners; }

 private:
  /// The host writes only `patches`, and the GPU makes the others from it, so that a new size costs little.
  struct Tables {
    explicit Tables(engine::Device& device) : patches(device), owners(device), taps(device) {}
    cv::Size size;
    int longestSide = 0;  ///< Of any patch.
    bool expanded = false;
    engine::Texture patches, owners, taps;
  };
  /// Of the texture "octaves".
  struct Layout {
    cv::Size frame;
    cv::Size size;
    int lastOctave = 0;
    bool asPictures = false;
    int rowBits = 0;  ///< This and the next two are as in octaves.glsl.
    cv::Vec4i starts;
    cv::Vec4i pitches;
  };
  [[nodiscard]] int octaveFor(cv::Size frame, cv::Size level) const;
  [[nodiscard]] Layout layOutOctaves(cv::Size frame, const std::vector<Sheet>& sheets) const;
  void tabulate(const Sheet& sheet, Tables& tables) const;
  void expand(Tables& tables);

  engine::Workspace* workspace_;
  PyramidStyle style_;
  FramePass halve_;
  engine::Kernel halveInSquares_;  ///< Replaces `halve_` for all but huge frames.
  engine::Pass findOwners_;
  engine::Pass findTaps_;
  engine::Pass resample_;
  engine::Pass resampleAndCopy_;
  const engine::Texture* octaves_ = nullptr;
  Layout layout_;
  std::vector<Tables> sheets_;
};

}  // namespace fragsight
