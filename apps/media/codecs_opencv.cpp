#include <memory>
#include <opencv2/imgcodecs.hpp>
#include <opencv2/videoio.hpp>
#include <set>
#include <utility>

#include "apps/media/codecs.hpp"
#include "apps/media/sources.hpp"
#include "engine/fail.hpp"

namespace fragsight::media {
namespace {

namespace fs = std::filesystem;

/// Absolute, so that FFmpeg never takes the start of a name for a protocol.
std::string nameForFfmpeg(const fs::path& path) { return fs::absolute(path).string(); }

double rateOf(const cv::VideoCapture& capture) {
  const double rate = capture.get(cv::CAP_PROP_FPS);
  return rate > 0 ? rate : 30;
}

/// OpenCV gives the same answer for a damaged frame as for the end of a file. This tells them apart.
class VideoFile {
 public:
  explicit VideoFile(const fs::path& path) : capture_(nameForFfmpeg(path), cv::CAP_FFMPEG) {
    if (!capture_.isOpened()) fail(ErrorKind::File, "the file is damaged, or is not a video in a known format");
    // For other containers the count is a guess from the duration.
    if (std::set<std::string>{".avi", ".mp4", ".m4v", ".mov"}.contains(lowerCaseExtension(path)))
      announced_ = capture_.get(cv::CAP_PROP_FRAME_COUNT);
    // OpenCV 4.6 alone applies a quarter turn in the wrong direction.
    upsideDown_ = CV_VERSION_MAJOR == 4 && CV_VERSION_MINOR == 6 &&
                  cvRound(capture_.get(cv::CAP_PROP_ORIENTATION_META)) % 180 != 0;
  }

  [[nodiscard]] double framesPerSecond() const { return rateOf(capture_); }

  cv::Mat next() {
    if (ended_) return {};
    if (waiting_.empty()) readAhead();
    if (waiting_.empty()) return end();
    const int index = passed_++;
    if (damaged_ > 0) {
      --damaged_;
      fail(ErrorKind::File, "frame {} is damaged", index);
    }
    if (upsideDown_) cv::flip(waiting_, waiting_, -1);
    return std::exchange(waiting_, {});
  }

 private:
  void readAhead() {
    constexpr int kLongestGap = 250;
    while (!capture_.read(waiting_) && damaged_ < kLongestGap) ++damaged_;
  }

  cv::Mat end() {
    ended_ = true;
    if (passed_ == 0) fail(ErrorKind::File, "the video has no frame that can be decoded");
    // A trimmed file still counts the few frames that it hides.
    if (passed_ < 0.75 * announced_)
      fail(ErrorKind::File, "the video ends after {} of the {:.0f} frames that it announces", passed_, announced_);
    return {};
  }

  cv::VideoCapture capture_;
  double announced_ = 0;
  bool upsideDown_ = false;
  cv::Mat waiting_;
  int damaged_ = 0;  ///< Frames lost before the one that is waiting.
  int passed_ = 0;
  bool ended_ = false;
};

}  // namespace

const char* codecSummary() { return "images, video and cameras, through OpenCV"; }

cv::Mat readImage(const fs::path& path) {
  requireReadable(path);
  cv::Mat image;
  try {
    image = cv::imread(path.string(), cv::IMREAD_ANYCOLOR);
  } catch (const cv::Exception& error) {
    fail(ErrorKind::File, "the image cannot be decoded ({})", error.err);
  }
  if (image.empty()) {
    fail(ErrorKind::File,
         "the file is damaged, or is not an image in a known format (a video needs an extension such as .mp4)");
  }
  return image;
}

void writeImage(const fs::path& path, const cv::Mat& image) {
  if (!cv::imwrite(path.string(), image)) fail(ErrorKind::File, "cannot write {}", path.string());
}

Video openVideo(const fs::path& path) {
  requireReadable(path);
  auto file = std::make_shared<VideoFile>(path);
  return {[file] { return file->next(); }, file->framesPerSecond()};
}

Video openCamera(int index) {
  auto capture = std::make_shared<cv::VideoCapture>(index, cv::CAP_V4L2);
  if (!capture->isOpened()) {
    fail(ErrorKind::File, "camera {0} cannot be opened; check that /dev/video{0} exists and is not in use", index);
  }
  const auto next = [capture] {
    cv::Mat frame;
    if (capture->isOpened() && !capture->read(frame)) {
      capture->release();
      fail(ErrorKind::File, "the camera stopped giving frames");
    }
    return frame;
  };
  return {next, rateOf(*capture)};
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
