#include "toolkit/regression/case_frames.hpp"

#include <opencv2/imgproc.hpp>

#include "toolkit/media/sources.hpp"

namespace fragsight::regression {
namespace {

namespace fs = std::filesystem;

/// Its channels are in a shader's order, as in every .npy file that fragsight writes.
cv::Mat readArray(const fs::path& file) {
  cv::Mat image = readNpy(file);
  if (image.depth() == CV_64F) image.convertTo(image, CV_32F);
  if ((image.depth() != CV_8U && image.depth() != CV_32F) || image.channels() == 2 || image.channels() > 4)
    fail(ErrorKind::File, "an input has 1, 3 or 4 channels of uint8 or floats; convert it");
  if (image.channels() > 1) cv::cvtColor(image, image, image.channels() == 3 ? cv::COLOR_RGB2BGR : cv::COLOR_RGBA2BGRA);
  return image;
}

}  // namespace

CaseFrames::CaseFrames(const Case& test) : case_(test) {
  for (const auto& [place, path] : test.inputs) {
    std::error_code error;
    if (!fs::exists(path, error)) place.fail("there is no {}; a path starts from this file's folder", path.string());
    for (const media::Source& source : media::findSources(path)) {
      if (!source.problem.empty()) place.fail("{}: {}", source.path.string(), source.problem);
      files_.push_back({place, source.path});
    }
  }
}

cv::Mat CaseFrames::next() {
  if (given_ == case_.frames) return {};
  cv::Mat frame = nextOfAll();
  if (!frame.empty() && ++given_ > kMaxFrames)
    case_.place.fail("the limit is {} frames; end the case sooner with a line such as: frames 20", kMaxFrames);
  return frame;
}

cv::Mat CaseFrames::nextOfAll() {
  while (file_ < files_.size()) {
    const auto& [place, path] = files_[file_];
    try {
      cv::Mat frame = nextOf(path);
      if (!video_) ++file_;
      if (!frame.empty()) return frame;
    } catch (const Error& error) {
      place.fail("{}: {}", path.string(), error.what());
    }
  }
  return {};
}

cv::Mat CaseFrames::nextOf(const fs::path& file) {
  if (media::lowerCaseExtension(file) == ".npy") return readArray(file);
  if (!video_ && media::findSources(file).front().kind != media::Source::Kind::Video) return media::readImage(file);
  if (!video_) video_ = media::openVideo(file);
  cv::Mat frame = video_->next();
  if (frame.empty()) video_.reset();
  return frame;
}

}  // namespace fragsight::regression
