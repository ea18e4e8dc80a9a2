#pragma once

#include <fragsight/training.hpp>

#include "toolkit/training/linear_svm.hpp"

// This folder implements <fragsight/training.hpp>, and this file has what its two detector trainers share.
//
// box_trainer.cpp and crop_trainer.cpp each fit a linear SVM to HOG features (samples.hpp), and then mine hard
// negatives. A "design" is a model's geometry and box without weights, which window_choice.hpp fits to the objects.
// scene_trainer.cpp learns codebooks and an SVM. faces/ is the face network's trainer, in PyTorch.
namespace fragsight::training {

constexpr int kDefaultJitters = 8;

/// Throws, naming the flag and its range, if an option is outside it.
void checkOptions(const DetectorTrainingOptions& options);

/// Requires that `jitters` is set.
SvmCosts svmCostsOf(const DetectorTrainingOptions& options);

/// Gives the geometry, box, threshold and scale step of the shipped model.
HogModel presetDesign(TrainingPreset preset);

/// Gives the design weights of zero, so that it can be scanned with. Throws if no detector could run with it.
HogModel untrained(HogModel design);

cv::Mat readBgr(const LazyImage& image);

/// Gives an image that has no name one for messages, such as "image 3".
LazyImage withName(const LazyImage& image, std::string_view kind, std::size_t index);

}  // namespace fragsight::training
