#pragma once

#include "passes/user/step.hpp"

// What lists and stages find, in the forms that shaders, programs and drawings take.
namespace fragsight::user {

std::vector<ShaderItem> itemsOf(const StageValue& stage);

/// As shaders/user/lists.glsl reads it. It has the first `capacity` items.
cv::Mat listTexels(const std::vector<ShaderItem>& items, int capacity);

/// A list's texels without its unused rows.
cv::Mat usedRows(const cv::Mat& list);

/// Gives the value the points of a list. Throws if the list had no room for all of them.
void takePoints(const cv::Mat& list, StageValue& value);

/// Adds the result's shapes, scaled from its input to a picture of that size.
void drawResult(const StageResult& result, cv::Size picture, Drawing& drawing);

}  // namespace fragsight::user
