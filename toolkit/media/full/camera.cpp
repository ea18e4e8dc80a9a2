#include "toolkit/media/full/camera.hpp"

#include <opencv2/videoio.hpp>

#include "engine/fail.hpp"
#include "toolkit/media/full/camera_device.hpp"

namespace fragsight::media {
namespace {

class Camera : public Video {
 public:
  Camera(int index, const VideoOptions& options) : capture_(index, cv::CAP_V4L2) {
    if (!capture_.isOpened())
      fail(ErrorKind::File, "/dev/video{} gives no picture in a format that OpenCV reads", index);
    // Over USB, the larger and faster modes are there only as Motion JPEG.
    if (!ask(options.camera) && capture_.set(cv::CAP_PROP_FOURCC, cv::VideoWriter::fourcc('M', 'J', 'P', 'G')))
      ask(options.camera);
    requireMegapixels(info_.size, options.maxMegapixels);
  }

  bool advance() override {
    if (broken_) return false;
    broken_ = !capture_.grab();
    if (broken_) {
      capture_.release();
      fail(ErrorKind::File, "the camera stopped giving frames");
    }
    // Most drivers stamp a frame by the monotonic clock. For the others, its arrival must do.
    using namespace std::chrono_literals;
    const auto now = std::chrono::steady_clock::now();
    const std::chrono::steady_clock::time_point stamp(std::llround(capture_.get(cv::CAP_PROP_POS_MSEC) * 1000) * 1us);
    captured_ = stamp <= now && now - stamp < 2s ? stamp : now;
    if (++index_ == 0) first_ = captured_;
    time_ = std::max(time_, std::chrono::duration<double>(captured_ - first_).count());
    return true;
  }

  VideoPicture current(PixelForm /*form*/) override {
    cv::Mat frame;
    if (!capture_.retrieve(frame)) fail(ErrorKind::File, "a frame cannot be converted to BGR");
    return {frame};
  }

  [[nodiscard]] std::chrono::steady_clock::time_point captured() const override { return captured_; }

 private:
  /// Whether the camera gives all that was asked.
  bool ask(const CameraMode& mode) {
    if (!mode.size.empty()) {
      capture_.set(cv::CAP_PROP_FRAME_WIDTH, mode.size.width);
      capture_.set(cv::CAP_PROP_FRAME_HEIGHT, mode.size.height);
    }
    if (mode.framesPerSecond > 0) capture_.set(cv::CAP_PROP_FPS, mode.framesPerSecond);
    const double rate = capture_.get(cv::CAP_PROP_FPS);
    info_ = {.size = cv::Size2d(capture_.get(cv::CAP_PROP_FRAME_WIDTH), capture_.get(cv::CAP_PROP_FRAME_HEIGHT)),
             .framesPerSecond = rate > 0 ? rate : 30,
             .live = true};
    return (mode.size.empty() || info_.size == mode.size) && info_.framesPerSecond + 1 >= mode.framesPerSecond;
  }

  cv::VideoCapture capture_;
  std::chrono::steady_clock::time_point first_;
  std::chrono::steady_clock::time_point captured_;
};

}  // namespace

std::unique_ptr<Video> openCamera(int index, const VideoOptions& options) {
  requireCamera(index);
  return std::make_unique<Camera>(index, options);
}

}  // namespace fragsight::media
