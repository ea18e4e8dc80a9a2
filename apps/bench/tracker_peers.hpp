#pragma once

#include "apps/bench/sway.hpp"

namespace fragsight::bench {

/// Prints the times of OpenCV's CSRT, and of SIFT with RANSAC.
void runTrackerPeers(const Sway& sway, double seconds);

}  // namespace fragsight::bench
