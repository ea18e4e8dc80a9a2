#include "apps/viewer/recorder.hpp"

#include <cerrno>
#include <cstdio>
#include <opencv2/imgproc.hpp>

#include "apps/batch/files.hpp"
#include "apps/media/codecs.hpp"
#include "engine/fail.hpp"

namespace fragsight::viewer {
namespace {

namespace fs = std::filesystem;

/// Leaves no empty file behind if `write` throws.
template <typename Write>
auto fill(const fs::path& path, Write write) {
  try {
    return write();
  } catch (const Error&) {
    std::error_code ignored;
    fs::remove(path, ignored);
    throw;
  }
}

cv::Mat annotated(const cv::Mat& image, const Findings& findings) {
  cv::Mat picture = media::colourCopy(image);
  media::drawDetections(picture, findings.detections);
  media::drawFaces(picture, findings.faces);
  media::drawLimbs(picture, findings.limbs);
  media::drawTracks(picture, findings.tracks);
  media::drawScene(picture, findings.scene, findings.categories);
  return picture;
}

cv::Mat letterboxed(const cv::Mat& picture, cv::Size size) {
  if (picture.size() == size) return picture;
  const double scale = std::min(1.0 * size.width / picture.cols, 1.0 * size.height / picture.rows);
  const cv::Size fitted(std::max(1, cvRound(picture.cols * scale)), std::max(1, cvRound(picture.rows * scale)));
  cv::Mat boxed = cv::Mat::zeros(size, CV_8UC3);
  cv::resize(picture, boxed(cv::Rect(cv::Point((size - fitted) / 2), fitted)), fitted, 0, 0, cv::INTER_AREA);
  return boxed;
}

}  // namespace

fs::path claimFile(const fs::path& folder, const char* extension) {
  batch::makeFolder(folder);
  for (int number = 1;; ++number) {
    fs::path path = (folder / fmt::format("fragsight-{:04}.{}", number, extension)).lexically_normal();
    if (std::FILE* file = std::fopen(path.c_str(), "wx")) {
      std::fclose(file);
      return path;
    }
    if (errno != EEXIST)
      fail(ErrorKind::File, "cannot write {}: {}", path.string(), std::generic_category().message(errno));
  }
}

fs::path saveScreenshot(const fs::path& folder, const cv::Mat& picture) {
  fs::path path = claimFile(folder, "png");
  fill(path, [&] { media::writeImage(path, picture); });
  return path;
}

Recorder::Recorder(const fs::path& folder, cv::Size size, double framesPerSecond) : path_(claimFile(folder, "mp4")) {
  constexpr double kLongestSide = 4096;  // MPEG-4 holds 8,191, and players less.
  const double scale = std::min(1.0, kLongestSide / std::max(size.width, size.height));
  size = {cvCeil(size.width * scale), cvCeil(size.height * scale)};
  const media::VideoSink sink = fill(path_, [&] { return media::createMp4(path_, size, framesPerSecond); });
  done_ = std::async(std::launch::async, [this, sink, size] {
    const batch::Closer closer(takes_);
    cv::Mat picture;
    while (const std::optional<Take> take = takes_.pop()) {
      for (int i = 0; i < take->lateBy && !picture.empty(); ++i) sink.write(picture);
      picture = letterboxed(annotated(take->image, take->findings), size);
      sink.write(picture);
    }
    sink.finish();
  });
}

void Recorder::add(const cv::Mat& image, const Findings& findings, int lateBy) {
  takes_.push({image, findings, lateBy});
}

fs::path Recorder::finish() {
  takes_.close();
  done_.get();
  return path_;
}

}  // namespace fragsight::viewer
