#pragma once

#include <vector>

#include "passes/tracker/pose.hpp"

namespace fragsight {

/// Cuts straightened views out of a grey frame on the host.
class Rectifier {
 public:
  /// The image must stay as it is until the next one.
  void load(const cv::Mat& grey);
  [[nodiscard]] cv::Size frame() const { return halvings_.front().size(); }

  /// Smoothed and without aliasing. It is valid until the next call.
  cv::Mat_<float> view(const cv::Matx33d& toFrame, cv::Size size);

 private:
  const cv::Mat& halving(std::size_t times);

  std::vector<cv::Mat> halvings_{1};
  std::size_t made_ = 0;
  std::vector<float> warped_;
  std::vector<float> smoothed_;
};

/// From the pixels of an image reduced by that factor to the original's.
inline cv::Matx33d enlargement(double factor) {
  return {factor, 0, (factor - 1) / 2, 0, factor, (factor - 1) / 2, 0, 0, 1};
}

inline cv::Matx33d translation(cv::Point2d by) { return {1, 0, by.x, 0, 1, by.y, 0, 0, 1}; }

}  // namespace fragsight
