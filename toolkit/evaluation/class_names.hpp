#pragma once

#include "toolkit/labels/truth.hpp"

namespace fragsight::evaluation {

/// Gives the labels and the detections one spelling for each class, and drops the detections of classes that the labels
/// lack. One class on each side is the same, whatever it is called. Throws if the two sides share no class.
void matchClasses(labels::Truth& truth, std::vector<ImageDetections>& results, const Reporter& report);

}  // namespace fragsight::evaluation
