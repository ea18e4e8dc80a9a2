#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <vector>

#include <fragsight/detector.hpp>

namespace fragsight {

/// Greedy non-maximum suppression (NMS): keeps, up to `limit`, each box that shares at most `overlap` of the smaller
/// one's area with every better box that was kept. Requires `candidates` best first.
std::vector<Detection> nonMaxSuppression(std::span<const Detection> candidates, float overlap, std::size_t limit);

/// The indices of the candidates that `nonMaxSuppression` keeps.
std::vector<std::size_t> nonMaxSuppressionIndices(std::span<const Detection> candidates, float overlap,
                                                  std::size_t limit);

/// It is asked, with the candidates' indices, at least about all boxes that touch.
using Suppresses = std::function<bool(std::size_t better, std::size_t worse)>;

/// The same, by any rule.
std::vector<std::size_t> nonMaxSuppressionIndices(std::span<const Detection> candidates, const Suppresses& suppresses,
                                                  std::size_t limit);

}  // namespace fragsight
