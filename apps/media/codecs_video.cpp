#include <memory>
#include <opencv2/imgproc.hpp>
#include <opencv2/videoio.hpp>

#include "apps/media/camera_device.hpp"
#include "apps/media/codecs.hpp"
#include "engine/fail.hpp"

namespace fragsight::media {
namespace {

namespace fs = std::filesystem;

/// Absolute, so that FFmpeg never takes the start of a name for a protocol.
std::string nameForFfmpeg(const fs::path& path) { return fs::absolute(path).string(); }

Video describe(const cv::VideoCapture& capture) {
  const double rate = capture.get(cv::CAP_PROP_FPS);
  return {.advance = {},
          .current = {},
          .size = cv::Size2d(capture.get(cv::CAP_PROP_FRAME_WIDTH), capture.get(cv::CAP_PROP_FRAME_HEIGHT)),
          .framesPerSecond = rate > 0 ? rate : 30,
          .frameCount = std::max(capture.get(cv::CAP_PROP_FRAME_COUNT), 0.0)};
}

cv::Mat retrieve(cv::VideoCapture& capture) {
  cv::Mat frame;
  if (!capture.retrieve(frame)) fail(ErrorKind::File, "a frame cannot be converted to BGR");
  return frame;
}

/// Whether the camera gives all that was asked.
bool ask(cv::VideoCapture& camera, const CameraMode& mode) {
  if (!mode.size.empty()) {
    camera.set(cv::CAP_PROP_FRAME_WIDTH, mode.size.width);
    camera.set(cv::CAP_PROP_FRAME_HEIGHT, mode.size.height);
  }
  if (mode.framesPerSecond > 0) camera.set(cv::CAP_PROP_FPS, mode.framesPerSecond);
  const Video given = describe(camera);
  return (mode.size.empty() || given.size == mode.size) && given.framesPerSecond + 1 >= mode.framesPerSecond;
}

/// Most drivers stamp a frame by the monotonic clock. For the others, its arrival must do.
std::chrono::steady_clock::time_point captureTime(const cv::VideoCapture& camera) {
  using namespace std::chrono_literals;
  const auto now = std::chrono::steady_clock::now();
  const std::chrono::steady_clock::time_point stamp(std::llround(camera.get(cv::CAP_PROP_POS_MSEC) * 1000) * 1us);
  return stamp <= now && now - stamp < 2s ? stamp : now;
}

}  // namespace

Video openCamera(int index, const CameraMode& mode) {
  requireCamera(index);
  auto capture = std::make_shared<cv::VideoCapture>(index, cv::CAP_V4L2);
  if (!capture->isOpened()) fail(ErrorKind::File, "/dev/video{} gives no picture in a format that OpenCV reads", index);
  // Over USB, the larger and faster modes are there only as Motion JPEG.
  if (!ask(*capture, mode) && capture->set(cv::CAP_PROP_FOURCC, cv::VideoWriter::fourcc('M', 'J', 'P', 'G')))
    ask(*capture, mode);
  Video video = describe(*capture);
  video.captured = [capture] { return captureTime(*capture); };
  video.advance = [capture] {
    if (!capture->isOpened()) return false;
    if (capture->grab()) return true;
    capture->release();
    fail(ErrorKind::File, "the camera stopped giving frames");
  };
  video.current = [capture] { return retrieve(*capture); };
  return video;
}

VideoSink createMp4(const fs::path& path, cv::Size size, double framesPerSecond) {
  const double rate = std::clamp(framesPerSecond, 0.1, 1000.0);  // What the codec can state.
  const cv::Size even(size.width + size.width % 2, size.height + size.height % 2);
  auto writer = std::make_shared<cv::VideoWriter>(nameForFfmpeg(path), cv::CAP_FFMPEG,
                                                  cv::VideoWriter::fourcc('m', 'p', '4', 'v'), rate, even);
  if (!writer->isOpened()) fail(ErrorKind::File, "cannot write {}", path.string());
  const auto finish = [writer, path] {
    writer->release();
    // The writer reports no errors, but an MP4 opens only if its index, which comes last, was written.
    if (!cv::VideoCapture(nameForFfmpeg(path), cv::CAP_FFMPEG).isOpened())
      fail(ErrorKind::File, "cannot finish {}; check that the disk has room", path.string());
  };
  const auto write = [writer, size](cv::Mat frame) {
    if (frame.size() != size) cv::resize(frame, frame, size, 0, 0, cv::INTER_AREA);
    cv::copyMakeBorder(frame, frame, 0, size.height % 2, 0, size.width % 2, cv::BORDER_REPLICATE | cv::BORDER_ISOLATED);
    writer->write(frame);
  };
  return {write, finish};
}

}  // namespace fragsight::media
