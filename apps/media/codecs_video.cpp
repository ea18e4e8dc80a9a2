#include <memory>
#include <opencv2/videoio.hpp>
#include <set>

#include "apps/media/codecs.hpp"
#include "apps/media/cut_short.hpp"
#include "apps/media/sources.hpp"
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

/// OpenCV gives the same answer for a damaged frame as for the end of a file. This tells them apart.
class VideoFile {
 public:
  explicit VideoFile(const fs::path& path) : capture_(nameForFfmpeg(path), cv::CAP_FFMPEG) {
    cutShort_ = isCutShort(path);
    if (!capture_.isOpened()) {
      fail(ErrorKind::File, "{}",
           cutShort_ ? "the video breaks off before its index"
                     : "the file is damaged, or is not a video in a known format");
    }
    // For other containers the count is a guess from the duration.
    if (std::set<std::string>{".avi", ".mp4", ".m4v", ".mov"}.contains(lowerCaseExtension(path)))
      announced_ = capture_.get(cv::CAP_PROP_FRAME_COUNT);
    // OpenCV 4.6 alone applies a quarter turn in the wrong direction.
    upsideDown_ = CV_VERSION_MAJOR == 4 && CV_VERSION_MINOR == 6 &&
                  cvRound(capture_.get(cv::CAP_PROP_ORIENTATION_META)) % 180 != 0;
  }

  [[nodiscard]] const cv::VideoCapture& capture() const { return capture_; }

  bool advance() {
    if (ended_) return false;
    constexpr int kLongestGap = 250;
    while (!grabbed_ && damaged_ < kLongestGap) damaged_ += (grabbed_ = capture_.grab()) ? 0 : 1;
    if (!grabbed_) return end();
    const int index = passed_++;
    if (damaged_ > 0) {
      --damaged_;
      fail(ErrorKind::File, "frame {} is damaged", index);
    }
    grabbed_ = false;
    return true;
  }

  cv::Mat current() {
    cv::Mat frame = retrieve(capture_);
    if (upsideDown_) cv::flip(frame, frame, -1);
    return frame;
  }

 private:
  bool end() {
    ended_ = true;
    if (passed_ == 0) fail(ErrorKind::File, "the video has no frame that can be decoded");
    // A trimmed file still counts the few frames that it hides.
    if (passed_ < (cutShort_ ? 1 : 0.75) * announced_)
      fail(ErrorKind::File, "the video breaks off after {} of the {:.0f} frames that it announces", passed_,
           announced_);
    if (cutShort_) fail(ErrorKind::File, "the video breaks off after {} frames", passed_);
    return false;
  }

  cv::VideoCapture capture_;
  double announced_ = 0;
  bool upsideDown_ = false;
  bool cutShort_ = false;
  bool grabbed_ = false;
  int damaged_ = 0;  ///< Frames lost before the one that has been grabbed.
  int passed_ = 0;
  bool ended_ = false;
};

}  // namespace

Video openVideo(const fs::path& path) {
  requireReadable(path);
  auto file = std::make_shared<VideoFile>(path);
  Video video = describe(file->capture());
  video.advance = [file] { return file->advance(); };
  video.current = [file] { return file->current(); };
  return video;
}

Video openCamera(int index) {
  auto capture = std::make_shared<cv::VideoCapture>(index, cv::CAP_V4L2);
  if (!capture->isOpened()) {
    fail(ErrorKind::File, "camera {0} cannot be opened; check that /dev/video{0} exists and is not in use", index);
  }
  Video video = describe(*capture);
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
  auto writer = std::make_shared<cv::VideoWriter>(nameForFfmpeg(path), cv::CAP_FFMPEG,
                                                  cv::VideoWriter::fourcc('m', 'p', '4', 'v'), framesPerSecond, size);
  if (!writer->isOpened()) fail(ErrorKind::File, "cannot write {}", path.string());
  const auto finish = [writer, path] {
    writer->release();
    // The writer reports no errors, but an MP4 opens only if its index, which comes last, was written.
    if (!cv::VideoCapture(nameForFfmpeg(path), cv::CAP_FFMPEG).isOpened())
      fail(ErrorKind::File, "cannot finish {}; check that the disk has room", path.string());
  };
  return {[writer](const cv::Mat& frame) { writer->write(frame); }, finish};
}

}  // namespace fragsight::media
