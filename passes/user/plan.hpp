#pragma once

#include "passes/user/recipe.hpp"

namespace fragsight::user {

/// What a recipe's arithmetic comes to, for one size of frame and the parameters' present values.
struct Plan {
  std::vector<cv::Size> sizes;  ///< Of each texture. Empty where it is not known.
  std::vector<int> repeats;     ///< Of each step.
};

/// `given` has a size for each texture, of which those of the frame, further inputs, lookups and tensors count. While
/// one is empty, all that does not depend on it is still checked. Throws at the line of a size or a count that is out
/// of range.
Plan planFor(const Recipe& recipe, std::vector<cv::Size> given, int longestSide, double maxBytes);

}  // namespace fragsight::user
