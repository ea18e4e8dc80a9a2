#pragma once

#include <filesystem>
#include <opencv2/core/mat.hpp>
#include <string>
#include <vector>

#include "toolkit/regression/npy.hpp"

namespace fragsight::regression {

/// Bounds on the absolute difference, in the matrices' own units.
struct Tolerance {
  double maximum = 0;   ///< For any one value.
  double mean = 0;      ///< Over all values of all channels.
  double relative = 0;  ///< This part of the expected value is taken off each difference first.
};

struct PixelDifference {
  cv::Point place;
  int channel = 0;
  double expected = 0;
  double actual = 0;
  double excess = 0;  ///< It is their distance, less the relative tolerance.
};

struct Comparison {
  double maximum = 0;  ///< Infinite if there is a NaN, or the sizes or types differ.
  double mean = 0;
  std::vector<PixelDifference> worst{};  ///< Up to five pixels that differ, the worst first.
  std::string problem{};  ///< What is wrong, with the worst pixels on further lines. Empty if nothing is.

  [[nodiscard]] bool passed() const { return problem.empty(); }
};

/// A NaN on either side fails, whatever the tolerance. An infinity matches only itself.
Comparison compare(const cv::Mat& expected, const cv::Mat& actual, Tolerance tolerance,
                   Signedness words = Signedness::Signed);

/// Writes STEM.expected.png and STEM.actual.png on one scale, and STEM.difference.png, in which the largest difference
/// is white. NaN is magenta. The first three channels are red, green and blue, and an alpha that is not the same
/// everywhere is a grey panel on the right. Makes the folder if it is missing.
void writeComparisonPictures(const std::filesystem::path& stem, const cv::Mat& expected, const cv::Mat& actual,
                             Signedness words = Signedness::Signed);

/// Such a picture of one texture, as PNG. Its scale is that of a picture, or wider if the values need it.
std::string pictureForReview(const cv::Mat& values, Signedness words);

}  // namespace fragsight::regression
