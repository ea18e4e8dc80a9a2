#pragma once

namespace fragsight::media {

/// Throws the reason why /dev/video`index` cannot be filmed from, which OpenCV does not give.
void requireCamera(int index);

}  // namespace fragsight::media
