#include "apps/batch/pictures.hpp"

#include "apps/media/drawing.hpp"
#include "engine/fail.hpp"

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

Pictures::Pictures(const Settings& settings, const Inputs& inputs) : inputs_(inputs) {
  if (settings.saveFolder)
    saved_.emplace(*settings.saveFolder, inputs, [](const fs::path& name, Kind) { return name; });
  if (!settings.drawFolder) return;
  drawings_.emplace(*settings.drawFolder, inputs, drawingName);
  if (!fs::exists(fs::weakly_canonical(*settings.drawFolder))) return;
  for (std::size_t source = 0; source < inputs.size(); ++source) {
    // By way of a folder that is yet to be made, ".." would hide an input.
    const fs::path target = (*drawings_)[source];
    if (inputs.reads(target) || inputs.reads(target.lexically_normal()))
      fail(ErrorKind::File, "--draw would overwrite the input {}; name another folder", target.string());
  }
}

void Pictures::open() const {
  if (drawings_) drawings_->create();
  if (saved_) saved_->create();
}

fs::path Pictures::placeOf(const Frame& frame, const std::string& suffix) const {
  fs::path file = withItsFolder(frameName((*saved_)[frame.source], inputs_.kind(frame.source), frame.index) + suffix);
  if (inputs_.reads(file)) fail(ErrorKind::File, "{} is an input; save into another folder", file.string());
  return file;
}

cv::Mat Pictures::make(const Frame& frame, const Findings& findings) const {
  if (saved_ && findings.save) findings.save([&](const std::string& suffix) { return placeOf(frame, suffix); });
  if (!drawings_) return {};
  cv::Mat picture = media::colourCopy(frame.image);
  if (findings.draw) findings.draw(picture);
  if (inputs_.kind(frame.source) != Kind::Image) return picture;
  media::writeImage(withItsFolder((*drawings_)[frame.source]), picture);
  return {};
}

void Pictures::append(const Frame& frame, const cv::Mat& drawing) {
  if (std::exchange(videoSource_, frame.source) != frame.source) close();
  if (drawing.empty()) return;
  if (!video_)
    video_ = media::createMp4(withItsFolder((*drawings_)[frame.source]), drawing.size(), frame.framesPerSecond);
  video_->write(drawing);
}

void Pictures::close() {
  if (const auto video = std::exchange(video_, std::nullopt)) video->finish();
}

}  // namespace fragsight::batch
