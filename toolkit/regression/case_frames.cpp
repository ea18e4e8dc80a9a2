#include "toolkit/regression/case_frames.hpp"

#include "toolkit/batch/bound_input.hpp"
#include "toolkit/media/sources.hpp"

namespace fragsight::regression {

namespace fs = std::filesystem;

CaseFrames::CaseFrames(const Case& test, bool deep) : case_(test), deep_(deep) {
  for (const auto& [place, path] : test.inputs) {
    std::error_code error;
    if (!fs::exists(path, error)) place.fail("there is no {}; a path starts from this file's folder", path.string());
    for (const media::Source& source : media::findSources(path)) {
      if (!source.problem.empty()) place.fail("{}: {}", source.path.string(), source.problem);
      // A folder of inputs may hold the goldens too, and their pictures are no inputs.
      const bool ofGolden = source.path.parent_path().parent_path().extension() == ".golden";
      if (source.named || !ofGolden) files_.push_back({place, source.path});
    }
  }
}

cv::Mat CaseFrames::next() {
  if (given_ == case_.frames) return {};
  if (case_.size)
    return given_++ < case_.frames.value_or(case_.skipped + 1) ? cv::Mat::zeros(*case_.size, CV_8U) : cv::Mat();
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
  if (media::lowerCaseExtension(file) == ".npy") return batch::readDeepPicture(file);
  if (!video_ && media::findSources(file).front().kind != media::Source::Kind::Video)
    return deep_ ? batch::readDeepPicture(file) : media::readImage(file);
  if (!video_) video_ = media::openVideo(file);
  cv::Mat frame = video_->next();
  if (frame.empty()) video_.reset();
  return frame;
}

}  // namespace fragsight::regression
