#pragma once

#include <filesystem>
#include <opencv2/core/mat.hpp>
#include <string>
#include <string_view>

#include <fragsight/network.hpp>

// NumPy's .npy files. A matrix has the shape (rows, columns) or (rows, columns, channels). Every failure is an `Error`.
namespace fragsight::regression {

/// What the bits of a CV_32S matrix mean, since OpenCV has no unsigned type of that size.
enum class Signedness { Signed, Unsigned };

std::string encodeNpy(const cv::Mat& values, Signedness words = Signedness::Signed);
/// Its elements become float32, int64 or bool.
std::string encodeNpy(const Tensor& tensor);
/// Both int32 and uint32 keep their bits in CV_32S.
cv::Mat decodeNpy(std::string_view bytes);

/// An existing file is replaced only once the new one is whole.
void writeNpy(const std::filesystem::path& path, const cv::Mat& values, Signedness words = Signedness::Signed);
cv::Mat readNpy(const std::filesystem::path& path);
/// It may have any shape, either order, and any type of real number.
Tensor readNpyTensor(const std::filesystem::path& path);

}  // namespace fragsight::regression
