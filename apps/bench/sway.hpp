#pragma once

#include <opencv2/imgproc.hpp>
#include <vector>

#include "passes/common/opencv_geometry.hpp"

namespace fragsight::bench {

/// A picture as a swaying camera sees it, in a loop that starts from the picture itself.
class Sway {
 public:
  Sway(const cv::Mat& picture, cv::Size size) : box_(cv::Point2f(cv::Size2f(size)) * 0.36F, cv::Size2f(size) * 0.28F) {
    constexpr int kFrames = 60;
    cv::Mat first;
    cv::resize(picture, first, size, 0, 0, cv::INTER_AREA);
    for (int i = 0; i < kFrames; ++i) {
      const double phase = 2 * CV_PI * i / kFrames;
      cv::Matx23d motion =
          cv::getRotationMatrix2D(cv::Point2f(cv::Size2f(size)) / 2, 25 * std::sin(phase), 1.1 - 0.1 * std::cos(phase));
      motion(0, 2) += 0.05 * size.width * std::sin(2 * phase);
      cv::warpAffine(first, frames_.emplace_back(), motion, size, cv::INTER_LINEAR, cv::BORDER_REFLECT);
      motions_.push_back(motion);
    }
  }

  [[nodiscard]] const cv::Mat& frame(std::size_t index) const { return frames_[index % frames_.size()]; }
  /// The object, in the first frame.
  [[nodiscard]] const cv::Rect2f& box() const { return box_; }
  /// How far a point is from the object's centre in that frame.
  [[nodiscard]] double missOf(cv::Point2d point, std::size_t index) const {
    const cv::Vec3d centre(box_.x + box_.width / 2, box_.y + box_.height / 2, 1);
    return cv::norm(motions_[index % motions_.size()] * centre - cv::Vec2d(point));
  }

 private:
  cv::Rect2f box_;
  std::vector<cv::Mat> frames_;
  std::vector<cv::Matx23d> motions_;
};

}  // namespace fragsight::bench
