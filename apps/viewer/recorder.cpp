#include "apps/viewer/recorder.hpp"

#include <cerrno>
#include <cstdio>
#include <opencv2/imgproc.hpp>

#include "engine/fail.hpp"
#include "toolkit/batch/files.hpp"
#include "toolkit/drawing/drawing.hpp"
#include "toolkit/media/video_writer.hpp"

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

cv::Mat letterboxed(const cv::Mat& picture, cv::Size size) {
  if (picture.size() == size) return picture;
  const double scale = std::min(1.0 * size.width / picture.cols, 1.0 * size.height / picture.rows);
  const cv::Size fitted(std::max(1, cvRound(picture.cols * scale)), std::max(1, cvRound(picture.rows * scale)));
  cv::Mat boxed = cv::Mat::zeros(size, CV_8UC3);
  cv::resize(picture, boxed(cv::Rect(cv::Point((size - fitted) / 2), fitted)), fitted, 0, 0, cv::INTER_AREA);
  return boxed;
}

/// Makes the first of fragsight-0001.png, fragsight-0002.png and so on that is not there yet, empty.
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

}  // namespace

fs::path saveScreenshot(const fs::path& folder, const cv::Mat& picture) {
  fs::path path = claimFile(folder, "png");
  fill(path, [&] { media::writeImage(path, picture); });
  return path;
}

Recorder::Recorder(const fs::path& folder, cv::Size size, double framesPerSecond) : path_(claimFile(folder, "mp4")) {
  constexpr double kMaxSide = 4096;  // Players take no more.
  const double scale = std::min(1.0, kMaxSide / std::max(size.width, size.height));
  size = {cvCeil(size.width * scale), cvCeil(size.height * scale)};
  std::unique_ptr<media::VideoWriter> writer = fill(path_, [&] {
    return media::createVideo({path_, framesPerSecond});
  });
  done_ = std::async(std::launch::async, [this, writer = std::move(writer), size, framesPerSecond] {
    const batch::Closer closer(queue_);
    cv::Mat picture;
    int written = 0;
    const auto write = [&] { writer->write({{picture}, written++ / framesPerSecond}); };
    while (const std::optional<Entry> entry = queue_.pop()) {
      for (int i = 0; i < entry->lateBy && !picture.empty(); ++i) write();
      picture = colourCopy(entry->image);
      render(entry->drawing, picture);
      picture = letterboxed(picture, size);
      write();
    }
    writer->finish(false);
  });
}

void Recorder::add(const cv::Mat& image, const Drawing& drawing, int lateBy) { queue_.push({image, drawing, lateBy}); }

fs::path Recorder::finish() {
  queue_.close();
  done_.get();
  return path_;
}

}  // namespace fragsight::viewer
