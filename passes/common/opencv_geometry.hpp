// OpenCV 5 moved the fitting of transforms out of calib3d, and polygons out of imgproc, into one new module.
#pragma once

#include <opencv2/imgproc.hpp>

#if CV_VERSION_MAJOR >= 5
#include <opencv2/geometry.hpp>
#else
#include <opencv2/calib3d.hpp>
#endif
