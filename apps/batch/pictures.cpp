#include "apps/batch/pictures.hpp"

#include "apps/media/drawing.hpp"

namespace fragsight::batch {
namespace {

namespace fs = std::filesystem;
using Kind = media::Source::Kind;

/// The source's own name if its format can be written, else with an extension added.
fs::path drawingName(const fs::path& relative, Kind kind) {
  const std::string type = media::lowerCaseExtension(relative);
  const bool still = kind == Kind::Image;
  const bool writable = still ? type == ".png" || type == ".jpg" || type == ".jpeg" : type == ".mp4";
  return writable ? relative : fs::path(relative.string() + (still ? ".png" : ".mp4"));
}

fs::path withItsFolder(const fs::path& file) {
  makeFolder(file.parent_path());
  return file;
}

}  // namespace

Pictures::Pictures(const Settings& settings, const Inputs& inputs, const Journal::Progress& earlier) : inputs_(inputs) {
  const auto ownName = [](const fs::path& name, Kind /*kind*/) { return name; };
  if (settings.saveFolder) saved_.emplace(*settings.saveFolder, inputs, ownName, earlier.sameInputs);
  if (!settings.drawFolder) return;
  drawings_.emplace(*settings.drawFolder, inputs, drawingName, earlier.sameInputs);
  if (!fs::exists(fs::weakly_canonical(*settings.drawFolder))) return;
  for (std::size_t source = earlier.next.source; source < inputs.size(); source += settings.shard.count)
    drawings_->requireFree((*drawings_)[source]);
}

void Pictures::open() const {
  if (drawings_) drawings_->create();
  if (saved_) saved_->create();
}

fs::path Pictures::placeOf(const Frame& frame, const std::string& suffix) const {
  fs::path file = withItsFolder(frameName((*saved_)[frame.source], inputs_.kind(frame.source), frame.index) + suffix);
  saved_->requireFree(file);
  return file;
}

cv::Mat Pictures::make(const Frame& frame, const Findings& findings) const {
  std::vector<std::unique_ptr<Replacement>> replaced;
  if (saved_ && findings.save) {
    findings.save([&](const std::string& suffix) {
      fs::path file = placeOf(frame, suffix);
      replaced.push_back(saved_->protect(file));
      return file;
    });
  }
  if (!drawings_) return {};
  cv::Mat picture = media::colourCopy(frame.image);
  if (findings.draw) findings.draw(picture);
  if (inputs_.kind(frame.source) != Kind::Image) return picture;
  const fs::path file = withItsFolder((*drawings_)[frame.source]);
  replaced.push_back(drawings_->protect(file));
  media::writeImage(file, picture);
  return {};
}

void Pictures::append(const Frame& frame, const cv::Mat& drawing) {
  if (std::exchange(videoSource_, frame.source) != frame.source) close();
  if (drawing.empty()) return;
  if (!video_) {
    const fs::path file = withItsFolder((*drawings_)[frame.source]);
    replacedVideo_ = drawings_->protect(file);
    video_ = media::createMp4(file, drawing.size(), frame.framesPerSecond);
  }
  video_->write(drawing);
}

void Pictures::close() {
  if (const auto video = std::exchange(video_, std::nullopt)) video->finish();
  replacedVideo_.reset();
}

}  // namespace fragsight::batch
