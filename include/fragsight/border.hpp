#pragma once

namespace fragsight {

/// What lies beyond the edge of an image `abcd`.
enum class Border {
  Reflect,    ///< `cb|abcd|cb`, OpenCV's default.
  Replicate,  ///< `aa|abcd|dd`
  Zero,       ///< `00|abcd|00`
};

}  // namespace fragsight
