#pragma once

#include <chrono>
#include <filesystem>
#include <functional>
#include <opencv2/core/mat.hpp>

#include "engine/device.hpp"

// What depends on the library is in codecs_{opencv,ffmpeg,video}.cpp, or for the lean build
// codecs_stb.cpp. Every failure is an `Error`.
namespace fragsight::media {

constexpr double kDefaultMegapixels = engine::kMaxPixels / 1e6;

/// One line for `fragsight info`.
const char* codecSummary();

void requireMegapixels(cv::Size size, double most);

/// Learns an image's size before its memory is taken, and may wait or throw.
using Admit = std::function<void(cv::Size)>;

/// 8-bit grey or BGR, upright. By default it admits `kDefaultMegapixels`.
cv::Mat readImage(const std::filesystem::path& path, const Admit& admit = {});
/// Takes BGR. The extension chooses between PNG and JPEG.
void writeImage(const std::filesystem::path& path, const cv::Mat& image);

/// The libraries' halves of those two. They give nothing for what they cannot do.
cv::Mat decodeImage(const std::filesystem::path& path, const Admit& admit);
std::vector<uchar> encodeImage(const cv::Mat& image, bool png);

struct Video {
  /// Moves to the next frame, and gives false at the end. Throws in place of a frame that cannot be had, and may then
  /// be called again.
  std::function<bool()> advance;
  /// That frame, as a new matrix.
  std::function<cv::Mat()> current;
  cv::Size size;
  double framesPerSecond = 0;
  double frameCount = 0;  ///< An estimate, or 0.
  /// Makes `advance` move to this frame. Files only.
  std::function<void(int frame)> seek{};
  /// When the driver captured the current frame. Cameras only.
  std::function<std::chrono::steady_clock::time_point()> captured{};

  /// Empty at the end.
  [[nodiscard]] cv::Mat next() const { return advance() ? current() : cv::Mat(); }
};
Video openVideo(const std::filesystem::path& path);

/// What to ask of a camera, which gives the nearest that it has. Zeros leave the choice to it.
struct CameraMode {
  cv::Size size{};
  double framesPerSecond = 0;
};
Video openCamera(int index, const CameraMode& mode = {});

struct VideoSink {
  std::function<void(const cv::Mat&)> write;  ///< Takes BGR.
  std::function<void()> finish;               ///< Destroying the sink closes the file too, but unchecked.
};
VideoSink createMp4(const std::filesystem::path& path, cv::Size size, double framesPerSecond);

}  // namespace fragsight::media
