#pragma once

#include <optional>
#include <span>
#include <string>

#include <fragsight/hog_model.hpp>

namespace fragsight::training {

/// What the user has fixed.
struct WindowWishes {
  std::optional<cv::Size> window{};
  std::optional<cv::Size2f> object{};
};

/// From the values of --window and --object. Throws, naming the flag and its form, if one is unfit.
WindowWishes wishesFrom(const std::optional<std::string>& window, const std::optional<std::string>& object);

/// For crops: the design's own window and object, unless others are wished for.
HogModel designForCrops(HogModel design, const WindowWishes& wishes);

/// For objects of these sizes: a box of their usual shape, small enough that nearly all are found without enlarging
/// the image, with about a cell of surroundings on each side. Small objects get small cells.
HogModel designForBoxes(HogModel design, std::span<const cv::Size2d> sizes, const WindowWishes& wishes);

/// The image's pixels to one of the window's, where the model's box has the same area as this one.
double scaleOf(cv::Size2d box, const HogModel& design);

/// The value that this part of them lie below. Requires some.
double quantile(std::vector<double> values, double part);

}  // namespace fragsight::training
