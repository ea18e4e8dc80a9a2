#pragma once

#include <optional>

#include "toolkit/labels/truth.hpp"

// Whatever shape was drawn, its label is the upright box around it.
namespace fragsight::labels {

/// Takes x and y in turn. Gives nothing if there is no point, or half of one.
std::optional<cv::Rect2d> boxAround(std::span<const double> coordinates);

/// Both are turned about their centres.
cv::Rect2d boxAroundTurned(const cv::Rect2d& box, double degrees);
cv::Rect2d boxAroundEllipse(cv::Point2d centre, cv::Size2d radii, double degrees);

/// Makes one label of those that share a class and a group, as the parts of a half-hidden object do.
void joinGroups(std::vector<Label>& labels);

/// Removes points and lines, which give no object's extent, and notes that it did.
void dropOpenShapes(Truth& truth);

}  // namespace fragsight::labels
