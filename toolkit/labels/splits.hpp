#pragma once

#include "toolkit/labels/pairing.hpp"

// A data.yaml gives the labels of every split. Once they are paired, these keep the splits that the work is about.
// They change nothing for labels without splits.
namespace fragsight::labels {

/// For scoring: only the splits that have a result can lack one. Notes which those are.
void keepScoredSplits(const Truth& truth, Pairing& pairing);

/// For training: unpairs the images of `val` and `test`, and gives for each file whether it is one. Throws if that
/// leaves none of `train`.
std::vector<bool> holdOutSplits(const Truth& truth, Pairing& pairing);

}  // namespace fragsight::labels
