#include <stb/stb_image.h>
#include <stb/stb_image_write.h>

#include <memory>
#include <opencv2/imgproc.hpp>

#include "apps/media/codecs.hpp"
#include "apps/media/sources.hpp"
#include "engine/fail.hpp"

namespace fragsight::media {
namespace {

[[noreturn]] void noVideo() {
  fail(ErrorKind::File, "the lean build has no video or cameras; give it a folder of frames, or use the full build");
}

}  // namespace

const char* codecSummary() {
  return "JPEG, PNG, BMP and PNM images, through stb (the lean build: no video or cameras)";
}

cv::Mat readImage(const std::filesystem::path& path) {
  requireReadable(path);
  cv::Size size;
  int stored = 0;
  const std::unique_ptr<stbi_uc, decltype(&stbi_image_free)> pixels(
      stbi_load(path.c_str(), &size.width, &size.height, &stored, 3), stbi_image_free);
  if (!pixels)
    fail(ErrorKind::File, "the file is damaged, or is not an image in a known format ({})", stbi_failure_reason());
  cv::Mat image;
  cv::cvtColor(cv::Mat(size, CV_8UC3, pixels.get()), image, stored < 3 ? cv::COLOR_RGB2GRAY : cv::COLOR_RGB2BGR);
  return image;
}

void writeImage(const std::filesystem::path& path, const cv::Mat& image) {
  cv::Mat rgb;
  cv::cvtColor(image, rgb, cv::COLOR_BGR2RGB);
  const int written = lowerCaseExtension(path) == ".png"
                          ? stbi_write_png(path.c_str(), rgb.cols, rgb.rows, 3, rgb.data, rgb.cols * 3)
                          : stbi_write_jpg(path.c_str(), rgb.cols, rgb.rows, 3, rgb.data, 95);
  if (written == 0) fail(ErrorKind::File, "cannot write {}", path.string());
}

Video openVideo(const std::filesystem::path& /*path*/) { noVideo(); }
Video openCamera(int /*index*/) { noVideo(); }
VideoSink createMp4(const std::filesystem::path& /*path*/, cv::Size /*size*/, double /*framesPerSecond*/) { noVideo(); }

}  // namespace fragsight::media
