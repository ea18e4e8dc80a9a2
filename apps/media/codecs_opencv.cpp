#include <memory>
#include <opencv2/imgcodecs.hpp>
#include <opencv2/videoio.hpp>

#include "apps/media/codecs.hpp"
#include "apps/media/sources.hpp"
#include "engine/fail.hpp"

namespace fragsight::media {
namespace {

Video streamOf(const std::shared_ptr<cv::VideoCapture>& capture) {
  const double rate = capture->get(cv::CAP_PROP_FPS);
  const auto next = [capture] {
    cv::Mat frame;
    capture->read(frame);
    return frame;
  };
  return {next, rate > 0 ? rate : 30};
}

}  // namespace

const char* codecSummary() { return "images, video and cameras, through OpenCV"; }

cv::Mat readImage(const std::filesystem::path& path) {
  requireReadable(path);
  cv::Mat image;
  try {
    image = cv::imread(path.string(), cv::IMREAD_ANYCOLOR);
  } catch (const cv::Exception& error) {
    fail(ErrorKind::File, "the image cannot be decoded ({})", error.err);
  }
  if (image.empty()) fail(ErrorKind::File, "the file is damaged, or is not an image in a known format");
  return image;
}

void writeImage(const std::filesystem::path& path, const cv::Mat& image) {
  if (!cv::imwrite(path.string(), image)) fail(ErrorKind::File, "cannot write {}", path.string());
}

Video openVideo(const std::filesystem::path& path) {
  requireReadable(path);
  // Absolute, so that FFmpeg never takes the start of a name for a protocol.
  auto capture = std::make_shared<cv::VideoCapture>(std::filesystem::absolute(path).string(), cv::CAP_FFMPEG);
  if (!capture->isOpened()) fail(ErrorKind::File, "the file is damaged, or is not a video in a known format");
  return streamOf(capture);
}

Video openCamera(int index) {
  auto capture = std::make_shared<cv::VideoCapture>(index, cv::CAP_V4L2);
  if (!capture->isOpened()) {
    fail(ErrorKind::File, "camera {0} cannot be opened; check that /dev/video{0} exists and is not in use", index);
  }
  return streamOf(capture);
}

VideoSink createMp4(const std::filesystem::path& path, cv::Size size, double framesPerSecond) {
  auto writer = std::make_shared<cv::VideoWriter>(std::filesystem::absolute(path).string(), cv::CAP_FFMPEG,
                                                  cv::VideoWriter::fourcc('m', 'p', '4', 'v'), framesPerSecond, size);
  if (!writer->isOpened()) fail(ErrorKind::File, "cannot write {}", path.string());
  return [writer](const cv::Mat& frame) { writer->write(frame); };
}

}  // namespace fragsight::media
