#pragma once

#include <filesystem>

#include "apps/bench/settings.hpp"

namespace fragsight::bench {

/// How often the tracker's keypoints recur, beside SIFT's, in one of the Oxford affine sets: img1.png to img6.png, and
/// the homographies H1to2p to H1to6p.
void measureRepeatability(const BenchSettings& settings, const std::filesystem::path& folder);

}  // namespace fragsight::bench
