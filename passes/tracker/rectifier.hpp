#pragma once

#include <functional>
#include <vector>

#include "passes/tracker/pose.hpp"

namespace fragsight {

/// Cuts straightened views out of a grey frame on the host. It fetches and halves only the regions that views need.
class Rectifier {
 public:
  using Fetch = std::function<cv::Mat(const cv::Rect& region)>;

  /// The image must stay as it is until the next one.
  void load(const cv::Mat& grey);
  /// For a frame that is not on the host. The regions that the last frame needed are fetched at once, since later the
  /// GPU is busy with other work.
  void load(cv::Size size, Fetch fetch);
  [[nodiscard]] cv::Size frame() const { return levels_.front().pixels.size(); }

  /// Smoothed and without aliasing. It is valid until the next call.
  cv::Mat_<float> view(const cv::Matx33d& toFrame, cv::Size size);

 private:
  /// The frame, halved some number of times.
  struct Level {
    cv::Mat pixels;
    std::vector<cv::Rect> filled;
  };

  void reset(const cv::Mat& frame);
  /// Fills the region of that level, and a margin around it if anything is to be done.
  /// Returns a filled region that holds it.
  cv::Rect require(std::size_t level, const cv::Rect& region, int margin);

  std::vector<Level> levels_{1};
  Fetch fetch_;
  cv::Mat fetched_;
  std::vector<cv::Rect> needed_;  ///< They are in the frame's own pixels.
  std::vector<float> warped_;
  std::vector<float> smoothed_;
};

/// From the pixels of an image reduced by that factor to the original's.
inline cv::Matx33d enlargement(double factor) {
  return {factor, 0, (factor - 1) / 2, 0, factor, (factor - 1) / 2, 0, 0, 1};
}

inline cv::Matx33d translation(cv::Point2d by) { return {1, 0, by.x, 0, 1, by.y, 0, 0, 1}; }

}  // namespace fragsight
