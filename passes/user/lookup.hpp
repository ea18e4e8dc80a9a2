#pragma once

#include <filesystem>
#include <opencv2/core/mat.hpp>

namespace fragsight::user {

/// A picture of 8 or 16 bits, as RGBA floats from 0 to 1.
cv::Mat readLookup(const std::filesystem::path& path);

}  // namespace fragsight::user
