#pragma once

#include <span>
#include <vector>

#include "engine/transfer.hpp"
#include "passes/limbs/shapes.hpp"

namespace fragsight {

/// The limb finder's host half: for each image, its best candidates that are far enough apart, best first.
std::vector<std::vector<Limb>> selectLimbs(std::span<const engine::AppendList::Entry> entries, const CanvasPlan& plan,
                                           std::span<const LimbShape> shapes, const LimbOptions& options);

}  // namespace fragsight
