// OpenCV's own HOG, which only the tests and the benchmark use. OpenCV 5 moved it to opencv_contrib.
#pragma once

#include <opencv2/core.hpp>

#if CV_VERSION_MAJOR >= 5
#include <opencv2/xobjdetect.hpp>
#else
#include <opencv2/objdetect.hpp>
#endif
