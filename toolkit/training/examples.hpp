#pragma once

#include <fragsight/training.hpp>

// An example is a labelled image that has a name and a size, and whose boxes each have an origin.
namespace fragsight::training {

/// Fills in what the caller has left out. Throws if an image that must be measured cannot be read.
std::vector<LabelledImage> examplesOf(std::span<const LabelledImage> images, const Checkpoint& checkpoint);

/// Gives BGR. Throws if the image is not of its stated size.
cv::Mat readExample(const LabelledImage& example);

void reportUnusable(const LabelledBox& label, const std::string& image, const std::string& reason,
                    const Reporter& report);

/// Chooses the window. Reports each box that does not suit it, and makes that an ignored one. Throws if none is left.
HogModel fitDesign(std::span<LabelledImage> examples, const DetectorTrainingOptions& options);

/// Gives the sizes of the boxes that are learnt from.
std::vector<cv::Size2d> objectSizes(std::span<const LabelledImage> examples);

}  // namespace fragsight::training
