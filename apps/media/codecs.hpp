#pragma once

#include <filesystem>
#include <functional>
#include <opencv2/core/mat.hpp>

// Two files implement this: codecs_opencv.cpp, and codecs_stb.cpp for the lean build. Every failure is an `Error`.
namespace fragsight::media {

/// One line for `fragsight info`.
const char* codecSummary();

/// 8-bit grey or BGR.
cv::Mat readImage(const std::filesystem::path& path);
/// Takes BGR. The extension chooses between PNG and JPEG.
void writeImage(const std::filesystem::path& path, const cv::Mat& image);

struct Video {
  /// A new matrix each time, and an empty one at the end. Throws in place of a frame that cannot be had, and may then
  /// be called again.
  std::function<cv::Mat()> next;
  double framesPerSecond = 0;
};
Video openVideo(const std::filesystem::path& path);
Video openCamera(int index);

struct VideoSink {
  std::function<void(const cv::Mat&)> write;  ///< Takes BGR.
  std::function<void()> finish;               ///< Destroying the sink closes the file too, but unchecked.
};
VideoSink createMp4(const std::filesystem::path& path, cv::Size size, double framesPerSecond);

}  // namespace fragsight::media
