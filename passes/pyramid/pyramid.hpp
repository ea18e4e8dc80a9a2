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

  /// For each grain of the sheet, the index of its patch plus one, or 0 in a gap.
  [[nodiscard]] const engine::Texture& owners(int sheet) const { return tables_[sheet].owners; }

 private:
  struct Tables {
    explicit Tables(engine::Device& device) : owners(device), origins(device), columnTaps(device), rowTaps(device) {}
    cv::Size size;
    engine::Texture owners, origins, columnTaps, rowTaps;
  };
  [[nodiscard]] int octaveFor(cv::Size level) const;
  void layOutOctaves(int lastOctave);
  void tabulate(const Sheet& sheet, Tables& tables) const;

  engine::Workspace* workspace_;
  PyramidStyle style_;
  FramePass halve_;
  engine::Pass resample_;
  engine::Pass resampleAndCopy_;
  cv::Size frame_;
  cv::Size octavesSize_;
  int rowBits_ = 0;  ///< This and the next two are as in octaves.glsl.
  cv::Vec4i starts_;
  cv::Vec4i pitches_;
  const engine::Texture* octaves_ = nullptr;
  std::vector<Tables> tables_;
};

}  // namespace fragsight
