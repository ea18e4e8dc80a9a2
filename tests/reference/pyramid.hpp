#pragma once

#include <algorithm>
#include <cmath>
#include <opencv2/core.hpp>

namespace fragsight::reference {

/// The mean of each `side` x `side` block of a single-channel image, rounded; its last row and column repeat.
inline cv::Mat_<uchar> boxReduce(const cv::Mat_<uchar>& image, int side) {
  cv::Mat padded;
  cv::copyMakeBorder(image, padded, 0, side - 1, 0, side - 1, cv::BORDER_REPLICATE);
  cv::Mat_<uchar> reduced(padded.rows / side, padded.cols / side);
  reduced.forEach([&](uchar& pixel, const int* at) {
    pixel = static_cast<uchar>(std::lround(cv::mean(padded(cv::Rect(at[1] * side, at[0] * side, side, side)))[0]));
  });
  return reduced;
}

/// A single-channel image at another size: bilinear, from the image reduced by `side`, and not rounded.
inline cv::Mat_<double> resample(const cv::Mat_<uchar>& image, cv::Size size, int side) {
  const cv::Mat_<uchar> source = boxReduce(image, side);
  cv::Mat_<double> level(size, 0.0);
  level.forEach([&](double& value, const int* at) {
    const double x = (at[1] + 0.5) * image.cols / size.width / side - 0.5;
    const double y = (at[0] + 0.5) * image.rows / size.height / side - 0.5;
    for (const int row : {cvFloor(y), cvFloor(y) + 1}) {
      for (const int column : {cvFloor(x), cvFloor(x) + 1}) {
        value += (1 - std::abs(x - column)) * (1 - std::abs(y - row)) *
                 source(std::clamp(row, 0, source.rows - 1), std::clamp(column, 0, source.cols - 1));
      }
    }
  });
  return level;
}

}  // namespace fragsight::reference
