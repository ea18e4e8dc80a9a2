#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include <fragsight/detector.hpp>

namespace fragsight {

/// Greedy suppression: keeps, up to `limit`, each box that shares at most `overlap` of the smaller one's area with
/// every better box that was kept. Requires `candidates` best first.
std::vector<Detection> suppress(std::span<const Detection> candidates, float overlap, std::size_t limit);

/// The same, as indices.
std::vector<std::size_t> survivors(std::span<const Detection> candidates, float overlap, std::size_t limit);

}  // namespace fragsight
