#pragma once

#include "passes/objects/views.hpp"

namespace fragsight {

/// The objects of a frame, best first, from the records of each of its views.
std::vector<DetectedObject> mergeViews(cv::Size frame, std::span<const FrameView> views,
                                       std::span<const std::vector<float>> records, const DetectorDesign& design,
                                       const ObjectOptions& options);

}  // namespace fragsight
