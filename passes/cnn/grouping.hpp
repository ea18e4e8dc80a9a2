#pragma once

#include <cstddef>
#include <vector>

#include <fragsight/face_detector.hpp>

namespace fragsight {

/// Windows with a lower logit are not listed.
constexpr float kMinLogit = -2;

struct Grouping {
  float halfEvidence;  ///< The sum of a face's windows' evidence that scores 0.5.
  float threshold;
  std::size_t limit;
};

/// A face answers in several windows and levels, and a chance likeness in few. So the windows that agree on a box pool
/// their evidence, and average their boxes and poses. Takes windows whose score is their logit; gives faces best first.
std::vector<Face> groupWindows(std::vector<Face> windows, const Grouping& grouping);

}  // namespace fragsight
