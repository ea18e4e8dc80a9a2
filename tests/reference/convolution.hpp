#pragma once

#include <complex>
#include <numbers>
#include <opencv2/core.hpp>
#include <vector>

// Straight from the definitions, in double precision.
namespace fragsight::reference {

/// The DFT of each row of a two-channel matrix, transposed.
inline cv::Mat_<cv::Vec2d> dftOfRows(const cv::Mat_<cv::Vec2d>& values) {
  const int length = values.cols;
  std::vector<std::complex<double>> roots(length);
  for (int i = 0; i < length; ++i) roots[i] = std::polar(1.0, -2 * std::numbers::pi * i / length);
  cv::Mat_<cv::Vec2d> spectrum(length, values.rows);
  for (int row = 0; row < values.rows; ++row) {
    for (int frequency = 0; frequency < length; ++frequency) {
      std::complex<double> sum;
      for (int x = 0; x < length; ++x)
        sum += std::complex(values(row, x)[0], values(row, x)[1]) * roots[x * frequency % length];
      spectrum(frequency, row) = {sum.real(), sum.imag()};
    }
  }
  return spectrum;
}

inline cv::Mat dft(const cv::Mat& values) { return dftOfRows(dftOfRows(values)); }

/// One channel. `border` is one of OpenCV's; its constant is 0.
inline cv::Mat_<double> convolve(const cv::Mat_<double>& image, const cv::Mat_<double>& kernel, int border) {
  cv::Mat_<double> padded;
  cv::copyMakeBorder(image.clone(), padded, kernel.rows, kernel.rows, kernel.cols, kernel.cols, border);
  cv::Mat_<double> result(image.size(), 0);
  for (int j = 0; j < kernel.rows; ++j) {
    for (int i = 0; i < kernel.cols; ++i) {
      const cv::Point shift(kernel.cols / 2 - i, kernel.rows / 2 - j);
      if (kernel(j, i) == 0) continue;
      cv::scaleAdd(padded(cv::Rect(cv::Point(kernel.size()) + shift, image.size())), kernel(j, i), result, result);
    }
  }
  return result;
}

}  // namespace fragsight::reference
