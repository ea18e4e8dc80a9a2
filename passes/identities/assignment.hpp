#pragma once

#include <span>
#include <vector>

namespace fragsight {

/// A row and a column that may be paired, and what that is worth.
struct Pairing {
  int row;
  int column;
  float gain;
};

/// Each row's column, or -1, such that no column is taken twice and the gains have the largest sum. The pairings must
/// be in the order of their rows, and have positive gains. The time goes with their number while rivalries stay local.
std::vector<int> bestAssignment(std::span<const Pairing> pairings, int rows, int columns);

}  // namespace fragsight
