#pragma once

#include <limits>

#include "passes/nn/batcher.hpp"
#include "passes/objects/recognise.hpp"

namespace fragsight {

/// A part of a frame at one scale, as the network sees it.
struct FrameView {
  nn::Crop crop;
  cv::Rect part;  ///< It is the whole frame or a tile, which the crop holds with its padding.
  /// These are sizes in the frame. A finer view finds what is smaller, and a coarser one sees better what is larger.
  float smallest = 0;
  float largest = std::numeric_limits<float>::infinity();
};

/// The whole frame, and its tiles if the options ask for them. YuNet has a pyramid. Throws if there are too many.
std::vector<FrameView> viewsOf(cv::Size frame, const DetectorDesign& design, const ObjectOptions& options);

}  // namespace fragsight
