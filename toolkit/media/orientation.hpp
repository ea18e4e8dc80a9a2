#pragma once

#include <opencv2/core/mat.hpp>
#include <string_view>

namespace fragsight::media {

/// The orientation in the EXIF block of a JPEG, PNG or WebP file, or 1.
int exifOrientation(std::string_view file);

/// Turns stored pixels as they are to be shown. An orientation outside 2 to 8 leaves them as they are.
cv::Mat upright(cv::Mat image, int orientation);

}  // namespace fragsight::media
