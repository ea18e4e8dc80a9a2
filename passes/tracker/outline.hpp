#pragma once

#include "passes/tracker/pose.hpp"

namespace fragsight {

/// The mean lengths of a quad's opposite sides.
cv::Size2d sidesOf(const Quad& quad);

/// The quad, narrowed along its own sides to what the frame holds. Throws, and says why, if that cannot be tracked.
Quad visiblePart(const Quad& quad, cv::Size frame, float minSide);

}  // namespace fragsight
