#pragma once

#include "toolkit/batch/inputs.hpp"
#include "toolkit/batch/task.hpp"

namespace fragsight::batch {

/// Where a run decodes its video, and how much of it at once.
struct DecodingPlan {
  /// Throws if the GPU's decoder is demanded and cannot be had.
  DecodingPlan(const Settings& settings, const Inputs& inputs, const Task& task);

  int files = 1;  ///< This many video files are read side by side.
  int encoderThreads = 0;
  media::PixelForm form = media::PixelForm::Planes;
  media::VideoOptions options;
};

}  // namespace fragsight::batch
