#pragma once

#include <opencv2/core.hpp>
#include <span>

#include <fragsight/evaluation.hpp>

// The parts of a labelled image that training looks at.
namespace fragsight::training {

/// `size` pixels about the box's centre, after reducing the image by `scale`. The image's edges are repeated.
cv::Mat cropAround(const cv::Mat& image, const cv::Rect2d& box, double scale, cv::Size size);

/// A picture to look for background in, with the labels in its own pixels.
struct View {
  cv::Mat picture;
  std::vector<LabelledBox> labels;

  /// Whether to report this box would plainly be a mistake. A small part of an object is one.
  [[nodiscard]] bool isBackground(const cv::Rect2d& box) const;
};

/// The image itself. A large one gives a reduced copy and a random part at full size, which hold every scale between
/// them and cost far less.
std::vector<View> viewsOf(const cv::Mat& image, std::span<const LabelledBox> labels, bool mirrored, cv::RNG& random);

}  // namespace fragsight::training
