#pragma once

#include "engine/pass.hpp"
#include "engine/transfer.hpp"

namespace fragsight::correlation {

/// A frame's coarse pattern of light and dark, with a mean of 0 and a length of 1. So the dot product of
/// two is their correlation.
using Thumbnail = cv::Matx<float, 12, 16>;

/// Takes frames' thumbnails, while other work goes on.
class ThumbnailMaker {
 public:
  explicit ThumbnailMaker(engine::Workspace& workspace);

  void start(const TextureView& frame);
  Thumbnail finish();

 private:
  engine::Workspace* workspace_;
  engine::Pass shrink_;
  engine::Readback readback_;
};

}  // namespace fragsight::correlation
