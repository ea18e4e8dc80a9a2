#pragma once

#include <list>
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
  /// The same, if that size was among the last few planned: photographs come in few sizes, and in any order.
  bool recall(cv::Size frame);
  void load(const Frame& frame);
  /// Fills "pyramid" with one sheet of the frame loaded last; and `copy`, if given, with the pixels of its first
  /// layer. The gaps between patches stay as they were there.
  const engine::Texture& render(int sheet, const engine::BufferRange& copy = {});

  /// For each grain of the sheet, the index of its patch plus one, or 0 in a gap.
  [[nodiscard]] const engine::Texture& owners(int sheet) const { return layout().sheets[sheet].owners; }

 private:
  struct Tables {
    explicit Tables(engine::Device& device) : owners(device), origins(device), columnTaps(device), rowTaps(device) {}
    cv::Size size;
    engine::Texture owners, origins, columnTaps, rowTaps;
  };
  struct Layout {
    cv::Size frame;
    cv::Size octavesSize;
    int rowBits = 0;  ///< This and the next two are as in octaves.glsl.
    cv::Vec4i starts;
    cv::Vec4i pitches;
    std::vector<Tables> sheets;
  };
  [[nodiscard]] const Layout& layout() const { return layouts_.front(); }
  [[nodiscard]] int octaveFor(cv::Size frame, cv::Size level) const;
  Layout takeSpareLayout();
  void layOutOctaves(int lastOctave, Layout& layout) const;
  void tabulate(const Sheet& sheet, const Layout& layout, Tables& tables) const;

  engine::Workspace* workspace_;
  PyramidStyle style_;
  FramePass halve_;
  engine::Pass resample_;
  engine::Pass resampleAndCopy_;
  const engine::Texture* octaves_ = nullptr;
  std::list<Layout> layouts_;  ///< The one in use first.
};

}  // namespace fragsight
