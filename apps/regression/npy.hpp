#pragma once

#include <filesystem>
#include <opencv2/core/mat.hpp>
#include <string>
#include <string_view>

// NumPy's .npy files, with the shape (rows, columns) or (rows, columns, channels). Every failure is an `Error`.
namespace fragsight::regression {

/// What the bits of a CV_32S matrix mean, since OpenCV has no unsigned type of that size.
enum class Words { Signed, Unsigned };

std::string encodeNpy(const cv::Mat& values, Words words = Words::Signed);
/// Both int32 and uint32 keep their bits in CV_32S.
cv::Mat decodeNpy(std::string_view bytes);

/// An existing file is replaced only once the new one is whole.
void writeNpy(const std::filesystem::path& path, const cv::Mat& values, Words words = Words::Signed);
cv::Mat readNpy(const std::filesystem::path& path);

}  // namespace fragsight::regression
