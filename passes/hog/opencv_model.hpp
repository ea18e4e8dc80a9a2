#pragma once

#include <filesystem>

#include <fragsight/hog_model.hpp>

namespace fragsight {

/// Reads a file written by `cv::HOGDescriptor::save`, with OpenCV's core alone.
HogModel readOpenCvModel(const std::filesystem::path& path, const std::string& bytes);

/// The person in a window laid out as the INRIA data set's are: three quarters of its height, and 0.41 as wide as tall.
cv::Rect2f personInWindow(cv::Size window);

}  // namespace fragsight
