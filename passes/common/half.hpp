#pragma once

#include <opencv2/core.hpp>

namespace fragsight {

/// A 16-bit float, which OpenCV 5 knows by another name.
#if CV_VERSION_MAJOR >= 5
using Half = cv::hfloat;
#else
using Half = cv::float16_t;
#endif

}  // namespace fragsight
