#pragma once

#include <optional>
#include <span>
#include <string>

#include <fragsight/hog_model.hpp>

namespace fragsight::training {

/// The sizes that the user has fixed.
struct WindowOptions {
  std::optional<cv::Size> window{};
  std::optional<cv::Size2f> object{};
};

/// These read WIDTHxHEIGHT, as --window and --object give it. They throw, naming the flag and its form, if it is unfit.
cv::Size parseWindow(const std::string& text);
cv::Size2f parseObject(const std::string& text);

/// For crops: the design's own window and object, unless others are fixed.
HogModel designForCrops(HogModel design, const WindowOptions& fixed);

/// For objects of these sizes: a box of their usual shape, small enough that nearly all are found without enlarging
/// the image, with about a cell of surroundings on each side. Small objects get small cells.
HogModel designForBoxes(HogModel design, std::span<const cv::Size2d> sizes, const WindowOptions& fixed);

/// The image's pixels to one of the window's, where the model's box has the same area as this one.
double scaleOf(cv::Size2d box, const HogModel& design);

/// The value that this part of them lie below. Requires some.
double quantile(std::vector<double> values, double part);

}  // namespace fragsight::training
