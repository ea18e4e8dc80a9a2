#include "toolkit/batch/drawn_videos.hpp"

#include "engine/fail.hpp"
#include "toolkit/batch/files.hpp"
#include "toolkit/batch/progress.hpp"

namespace fragsight::batch {

namespace fs = std::filesystem;

namespace {

/// What a camera saw cannot be had again, so a recording replaces nothing, and is in its place even after a kill.
fs::path nameForRecording(const fs::path& wanted) {
  fs::path file = wanted;
  for (int number = 2; fs::exists(fs::symlink_status(file)); ++number)
    file.replace_filename(fmt::format("{}-{}{}", wanted.stem().string(), number, wanted.extension().string()));
  if (file != wanted) say(fmt::format("{} is there already, so this recording is {}", wanted.string(), file.string()));
  return file;
}

}  // namespace

bool isPipe(const fs::path& file) {
  std::error_code missing;
  return file == "-" || fs::is_other(file, missing);
}

DrawnVideos::~DrawnVideos() {
  for (auto& [source, video] : videos_) video.drop();
}

void DrawnVideos::Video::drop() {
  writer.reset();
  std::error_code ignored;
  if (!temporary.empty()) fs::remove(temporary, ignored);
}

void DrawnVideos::Video::attempt(const std::function<void()>& step) {
  try {
    step();
  } catch (const std::exception& error) {
    drop();
    std::string message = error.what();
    const std::string hidden = temporary.filename();
    if (hidden.empty() || message.find(hidden) == std::string::npos) throw;
    // The user knows the video by its own name.
    message.replace(message.find(hidden), hidden.size(), place.file.filename());
    if (dynamic_cast<const outputs::DiskFull*>(&error) != nullptr) throw outputs::DiskFull(message);
    throw Error(ErrorKind::File, message);
  }
}

void DrawnVideos::start(Video& video, const InputFrame& frame) {
  const auto& [file, policy] = video.place;
  if (!std::exchange(checked_, true)) {
    const std::string note = media::checkEncoding(encoding_, media::containerTypeOf(file));
    if (!note.empty()) say(note);
  }
  const bool live = frame.dropped.has_value();
  // In a folder of drawings, a pipe is one more thing of the user's.
  if (policy == outputs::IfForeign::Leave && (!live || isPipe(file)) && files_.isForeign(file))
    return files_.leave(file);
  fs::path target = file;
  if (!isPipe(file)) {
    if (file.has_parent_path()) makeFolder(file.parent_path());
    if (!live) video.temporary = outputs::OutputFiles::temporaryFor(file);
    target = live ? nameForRecording(file) : video.temporary;
  }
  video.writer = media::createVideo({target, frame.framesPerSecond, live}, encoding_);
}

void DrawnVideos::append(const InputFrame& frame, const media::VideoPicture& drawing) {
  if (drawing.empty()) return;
  const bool isNew = !videos_.contains(frame.source);
  if (isNew) videos_.emplace(frame.source, Video{placeOf_(frame.source)});
  Video& video = videos_.at(frame.source);
  video.attempt([&] {
    if (isNew) start(video, frame);
    if (video.writer) video.writer->write({drawing, *frame.time, frame.sound, frame.soundShift});
  });
}

void DrawnVideos::close(std::size_t source, bool whole) {
  auto held = videos_.extract(source);
  if (!held || !held.mapped().writer) return;
  Video& video = held.mapped();
  video.attempt([&] {
    video.writer->finish(whole);
    video.writer.reset();
    if (!video.temporary.empty()) files_.install(video.place.file, video.place.policy);
  });
}

std::vector<std::size_t> DrawnVideos::sources() const {
  std::vector<std::size_t> open;
  open.reserve(videos_.size());
  for (const auto& [source, video] : videos_) open.push_back(source);
  return open;
}

}  // namespace fragsight::batch
