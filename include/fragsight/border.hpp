#pragma once

namespace fragsight {

/// A Border says what lies beyond the edge of an image.
enum class Border {
  Reflect,    ///< The row `abcd` is mirrored to `cb|abcd|cb`, which is OpenCV's default.
  Replicate,  ///< The row `abcd` is extended to `aa|abcd|dd`.
  Zero,       ///< The row `abcd` is padded to `00|abcd|00`.
};

}  // namespace fragsight
