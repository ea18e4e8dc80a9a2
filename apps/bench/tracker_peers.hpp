#pragma once

#include "apps/bench/settings.hpp"
#include "apps/bench/sway.hpp"

namespace fragsight::bench {

/// Prints the times of OpenCV's CSRT, and of SIFT with RANSAC.
void runTrackerPeers(const BenchSettings& settings, const Sway& sway);

}  // namespace fragsight::bench
