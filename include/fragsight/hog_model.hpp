#pragma once

#include <filesystem>
#include <opencv2/core/types.hpp>
#include <span>
#include <vector>

#include <fragsight/border.hpp>
#include <fragsight/error.hpp>

namespace fragsight {

/// How gradients become features. docs/detector.md gives the formulas.
enum class HogNorm {
  L2,       ///< Zhang and Nevatia: each pixel votes for one bin of one cell; blocks have unit length.
  L2Hys,    ///< Dalal and Triggs, as in OpenCV: interpolated votes under a Gaussian; clipped blocks.
  PerCell,  ///< Signed and unsigned bins normalised for each cell, with texture and colour cues beside them.
};

/// The defaults are those of `cv::HOGDescriptor()`.
struct HogGeometry {
  cv::Size window{64, 128};  ///< In pixels, as are `cell`, `block` and `stride`.
  cv::Size cell{8, 8};
  cv::Size block{16, 16};
  cv::Size stride{8, 8};  ///< Between blocks, and between windows. Only `L2Hys` lets it differ from `cell`.
  int bins = 9;
  bool signedBins = false;  ///< The bins cover 360 degrees, not 180.
  HogNorm norm = HogNorm::L2Hys;
  float clip = 0.2F;                ///< For `L2Hys` and `PerCell`.
  float sigma = 4;                  ///< The Gaussian's, in pixels, for `L2Hys`.
  float epsilon = 1;                ///< Its square is added to a block's energy, for `L2` and `PerCell`.
  bool gamma = true;                ///< Gradients are taken of the square root of each channel.
  bool colour = true;               ///< A pixel's strongest channel votes. Otherwise the image is made grey first.
  Border border = Border::Reflect;  ///< Not `Zero`.
  bool antialias = false;           ///< Small levels are resampled from box-filtered halvings of the image.

  /// The places in a window that have features: its blocks, or for `PerCell` its cells.
  [[nodiscard]] cv::Size grid() const;
  /// The features at each of those places.
  [[nodiscard]] int depth() const;
  /// Throws, naming the field, unless a detector can run with this geometry.
  void check() const;

  bool operator==(const HogGeometry&) const = default;
};

/// A linear classifier over HOG features.
struct HogModel {
  HogGeometry geometry;
  std::vector<float> weights;  ///< By row of the grid, then column, then feature.
  float bias = 0;
  cv::Rect2f object;  ///< Where the object lies in the window. This is the box that is reported.
  float threshold = 0;
  double scaleStep = 1.05;

  /// The default pedestrian model.
  static HogModel people();
  /// The pedestrian model of Zhang and Nevatia's paper.
  static HogModel paper();
  /// Reads a file written by `save`, or by `cv::HOGDescriptor::save` (XML, YAML or JSON, plain or as .gz).
  static HogModel load(const std::filesystem::path& path);
  /// From what `cv::HOGDescriptor::setSVMDetector` takes, with or without the bias at its end. `object` is the whole
  /// window, except in the 64x128 and 48x96 windows of OpenCV's people detectors, where it is the person.
  static HogModel fromOpenCv(std::span<const float> coefficients, const HogGeometry& geometry = {});

  /// Writes a safetensors file. An existing file is replaced only once the new one is whole.
  void save(const std::filesystem::path& path) const;
  /// Throws, naming the field, unless a detector can run with this model.
  void check() const;

  bool operator==(const HogModel&) const = default;
};

}  // namespace fragsight
