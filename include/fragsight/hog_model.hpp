#pragma once

#include <filesystem>
#include <opencv2/core/types.hpp>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <fragsight/border.hpp>
#include <fragsight/error.hpp>

namespace fragsight {

/// How gradients become features. docs/internals/detector.md gives the formulas.
enum class HogNorm {
  L2,       ///< Zhang and Nevatia: each pixel votes for one bin of one cell; blocks have unit length.
  L2Hys,    ///< Dalal and Triggs, as in OpenCV: interpolated votes under a Gaussian; clipped blocks.
  PerCell,  ///< Signed and unsigned bins normalised for each cell, with texture and colour cues beside them.
};

/// Says how a window is divided, and how its features are computed. The defaults are those of `cv::HOGDescriptor()`.
struct FRAGSIGHT_EXPORT HogGeometry {
  cv::Size window{64, 128};         ///< The classifier sees a window of this many pixels.
  cv::Size cell{8, 8};              ///< Each histogram covers a cell of this many pixels.
  cv::Size block{16, 16};           ///< Histograms are normalised together in blocks of this many pixels.
  cv::Size stride{8, 8};            ///< Blocks and windows lie this far apart. Only `L2Hys` lets it differ from `cell`.
  int bins = 9;                     ///< Each histogram has this many orientations.
  bool signedBins = false;          ///< If this is true, the bins cover 360 degrees, not 180.
  HogNorm norm = HogNorm::L2Hys;    ///< This says how gradients become features.
  float clip = 0.2F;                ///< `L2Hys` and `PerCell` clip normalised values to this.
  float sigma = 4;                  ///< `L2Hys` weighs a block's pixels with a Gaussian of this many pixels.
  float epsilon = 1;                ///< `L2` and `PerCell` add the square of this to a block's energy.
  bool gamma = true;                ///< If this is true, gradients are taken of the square root of each channel.
  bool colour = true;               ///< If this is true, a pixel's strongest channel votes, and otherwise its grey.
  Border border = Border::Reflect;  ///< This says what lies beyond the image. It cannot be `Zero`.
  bool antialias = false;           ///< If this is true, small levels come from box-filtered halvings of the image.

  /// Returns how many places in a window have features: its blocks, or for `PerCell` its cells.
  [[nodiscard]] cv::Size grid() const;
  /// Returns the number of features at each place of the grid.
  [[nodiscard]] int depth() const;
  /// Throws, naming the field, unless a detector can run with this geometry.
  void check() const;

  bool operator==(const HogGeometry&) const = default;
};

/// A linear classifier over HOG features.
struct FRAGSIGHT_EXPORT HogModel {
  HogGeometry geometry;        ///< The weights were trained on features of this geometry.
  std::vector<float> weights;  ///< The weights are ordered by row of the grid, then column, then feature.
  float bias = 0;              ///< The bias is added to every score.
  cv::Rect2f object;           ///< The object lies here in the window. This is the box that is reported.
  float threshold = 0;         ///< A detector uses this threshold unless its options give one.
  double scaleStep = 1.05;     ///< A detector uses this ratio between levels unless its options give one.
  std::string className{};     ///< Results give this name to the objects' class. It may be empty.
  /// A detector looks for objects from this height unless its options give one. By default it is that of `object`.
  std::optional<float> minSize{};

  /// Returns the default pedestrian model.
  static HogModel people();
  /// Returns the pedestrian model of Zhang and Nevatia's paper.
  static HogModel paper();
  /// Reads a file written by `save`, or by `cv::HOGDescriptor::save` (XML, YAML or JSON, plain or as .gz).
  static HogModel load(const std::filesystem::path& path);
  /// Reads a model from the bytes of a file that `save` wrote.
  static HogModel fromBytes(std::string_view bytes);
  /// Makes a model from what `cv::HOGDescriptor::setSVMDetector` takes, with or without the bias at its end. `object`
  /// is the whole window, except in the 64x128 and 48x96 windows of OpenCV's people detectors, where it is the person.
  static HogModel fromOpenCv(std::span<const float> coefficients, const HogGeometry& geometry = {});

  /// Writes a safetensors file. An existing file is replaced only once the new one is whole.
  void save(const std::filesystem::path& path) const;
  /// Returns the bytes that `save` would write.
  [[nodiscard]] std::string toBytes() const;
  /// Throws, naming the field, unless a detector can run with this model.
  void check() const;

  bool operator==(const HogModel&) const = default;
};

}  // namespace fragsight
