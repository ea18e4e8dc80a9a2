#pragma once

#include <filesystem>
#include <opencv2/core/mat.hpp>
#include <string_view>

namespace fragsight::user {

/// A picture of 8 or 16 bits, as RGBA floats from 0 to 1. `path` is for messages.
cv::Mat decodeLookup(const std::filesystem::path& path, std::string_view file);

}  // namespace fragsight::user
