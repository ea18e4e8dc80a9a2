#include <algorithm>
#include <thread>

#include "apps/viewer/feed.hpp"
#include "engine/fail.hpp"
#include "toolkit/batch/channel.hpp"
#include "toolkit/batch/files.hpp"
#include "toolkit/media/video.hpp"

namespace fragsight::viewer {
namespace {

using media::Source;

constexpr double kImagesPerSecond = 10;

struct Place {
  int file = 0;
  int frame = 0;

  bool operator==(const Place&) const = default;
};

struct Reading {
  Place place;
  CapturedFrame captured{};
  bool inVideo = false;
  bool pastEnd = false;
  int length = 0;
};

/// Keeps the last video open, and seeks only when asked for a frame other than the next.
class Decoder {
 public:
  Reading read(const Source& source, Place place) {
    Reading reading{
        place,
        {.name = asText(source.relative.empty() ? source.path : source.relative), .framesPerSecond = kImagesPerSecond}};
    try {
      if (!source.problem.empty()) fail(ErrorKind::File, "{}", source.problem);
      if (source.kind == Source::Kind::Video) {
        readVideo(source, reading);
      } else {
        reading.captured.image = media::readImage(source.path);
        reading.captured.file = source.path;
      }
    } catch (const std::exception& error) {
      reading.captured.problem = error.what();
    }
    return reading;
  }

 private:
  void readVideo(const Source& source, Reading& reading) {
    const auto [file, frame] = reading.place;
    // Seeking reads the whole file through once, which a loop has no need of.
    if (!video_ || file != next_.file || frame == 0) {
      video_.reset();
      video_ = media::openVideo(source);
      next_ = {file, 0};
    }
    const bool isNext = next_.frame == frame;
    next_.frame = frame + 1;
    if (!isNext) video_->seek(frame);
    reading.inVideo = true;
    reading.length = static_cast<int>(std::min(video_->info().frameCount, 1e9));
    reading.captured.framesPerSecond = video_->info().framesPerSecond;
    reading.captured.image = video_->next();
    reading.captured.videoTime = video_->time();
    reading.pastEnd = reading.captured.image.empty();
  }

  std::unique_ptr<media::Video> video_;
  Place next_;
};

/// Reads one frame ahead, and never passes one over: behind a slow pipeline the file plays slowly.
class FileFeed : public Feed {
 public:
  FileFeed(std::vector<Source> sources, const Playback& playback, const Wake& wake)
      : sources_(std::move(sources)), playback_(playback), ahead_(decoder_.read(sources_.front(), {})) {
    if (sources_.size() == 1 && !ahead_->captured.problem.empty())
      fail(ErrorKind::File, "{}: {}", asText(sources_.front().path), ahead_->captured.problem);
    Feed::play(playback.playing.value_or(ahead_->inVideo));
    thread_ = std::jthread([this, wake] {
      while (const std::optional<Place> place = requests_.pop()) {
        readings_.push(decoder_.read(sources_[place->file], *place));
        wake();
      }
    });
  }

  ~FileFeed() override { requests_.close(); }

  std::optional<CapturedFrame> take() override {
    exchangeWithReader();
    const Clock::time_point now = Clock::now();
    if (!ahead_ || due().value_or(Clock::time_point::max()) > now) return std::nullopt;
    Reading reading = *std::exchange(ahead_, std::nullopt);
    CapturedFrame captured = std::exchange(reading.captured, {});
    if (playback_.framesPerSecond > 0) captured.framesPerSecond = playback_.framesPerSecond;
    captured.time = now;
    captured.follows = !jumping_ && (reading.place.frame > 0 || (!reading.inVideo && reading.place.file > 0));
    const auto period =
        std::chrono::duration_cast<Clock::duration>(std::chrono::duration<double>(1 / captured.framesPerSecond));
    // Time that was lost is not made up for.
    due_ = jumping_ || steps_ > 0 ? now + period : std::max(due_ + period, now);
    if (!jumping_ && steps_ > 0) --steps_;
    jumping_ = false;
    shown_ = reading;
    wanted_ = shown_.inVideo ? Place{shown_.place.file, shown_.place.frame + 1} : afterFile(shown_.place.file);
    exchangeWithReader();
    return captured;
  }

  [[nodiscard]] std::optional<Clock::time_point> due() const override {
    if (!ahead_) return std::nullopt;
    if (jumping_ || steps_ > 0) return Clock::time_point();
    return playing() ? std::optional(due_) : std::nullopt;
  }

  void play(bool playing) override {
    if (playing && ended()) jump({});
    due_ = Clock::now();
    Feed::play(playing);
  }

  void step(bool forward) override {
    Feed::play(false);
    const auto [file, frame] = here();
    if (forward) {
      ++steps_;
    } else if (frame > 0 || file > 0) {
      jump(frame > 0 ? Place{file, frame - 1} : Place{file - 1, 0});
    }
  }

  [[nodiscard]] Timeline timeline() const override {
    if (shown_.inVideo) return {shown_.place.frame, shown_.length};
    return {shown_.place.file, static_cast<int>(sources_.size()), "image"};
  }

  [[nodiscard]] bool ended() const override { return !wanted_; }

  void seek(int position) override {
    const int length = timeline().length;
    position = std::max(length > 0 ? std::min(position, length - 1) : position, 0);
    jump(shown_.inVideo ? Place{shown_.place.file, position} : Place{position, 0});
  }

  void skipFiles(int count) override {
    const int file = here().file + count;
    if (file >= 0 && file < std::ssize(sources_)) jump({file, 0});
  }

 private:
  [[nodiscard]] Place here() const { return jumping_ ? *wanted_ : shown_.place; }

  [[nodiscard]] std::optional<Place> afterFile(int file) const {
    if (file + 1 < std::ssize(sources_)) return Place{file + 1, 0};
    return playback_.loop ? std::optional(Place()) : std::nullopt;
  }

  void jump(Place place) {
    if (wanted_ != place) ahead_.reset();
    wanted_ = place;
    jumping_ = true;
    steps_ = 0;
    exchangeWithReader();
  }

  /// One request is out at a time, so that of many seeks only the last is made.
  void exchangeWithReader() {
    if (asked_ && !readings_.starved()) {
      asked_ = false;
      Reading reading = *readings_.pop();
      if (reading.place == wanted_) accept(std::move(reading));
    }
    if (!asked_ && !ahead_ && wanted_) asked_ = requests_.push(*wanted_);
    if (!ended()) return;
    Feed::play(false);
    steps_ = 0;
  }

  void accept(Reading reading) {
    const auto [file, frame] = reading.place;
    if (!reading.pastEnd) {
      ahead_ = std::move(reading);
    } else if (jumping_ && frame > 0) {
      wanted_ = Place{file, frame - std::max(1, frame / 100)};  // A video's length is an estimate.
    } else {
      jumping_ = false;
      wanted_ = afterFile(file);
    }
  }

  std::vector<Source> sources_;
  Playback playback_;
  Decoder decoder_;
  std::optional<Reading> ahead_;
  std::optional<Place> wanted_ = Place();  ///< The next to show. Empty at the end.
  Reading shown_;
  bool jumping_ = true;  ///< Whether it is to be shown as soon as it is there.
  bool asked_ = false;
  int steps_ = 0;
  Clock::time_point due_;
  batch::Channel<Place> requests_;
  batch::Channel<Reading> readings_;
  std::jthread thread_;
};

class BlankFeed : public Feed {
 public:
  explicit BlankFeed(cv::Size size)
      : picture_({.image = cv::Mat::zeros(size, CV_8UC3),
                  .name = "no picture",
                  .framesPerSecond = 60,
                  .time = Clock::now()}) {
    Feed::play(false);
  }

  std::optional<CapturedFrame> take() override { return std::exchange(picture_, std::nullopt); }
  void step(bool /*forward*/) override {}
  [[nodiscard]] Timeline timeline() const override { return {0, 1, "image"}; }
  [[nodiscard]] bool ended() const override { return !picture_; }

 private:
  std::optional<CapturedFrame> picture_;
};

}  // namespace

std::unique_ptr<Feed> openBlankFeed(cv::Size size) { return std::make_unique<BlankFeed>(size); }

std::unique_ptr<Feed> openFeed(const std::vector<std::string>& inputs, const Playback& playback, const Wake& wake) {
  std::vector<Source> sources;
  for (const std::string& input : inputs) std::ranges::move(media::findSources(input), std::back_inserter(sources));
  const Source& first = sources.front();
  if (!first.isFile() && first.problem.empty()) return openLiveFeed(first, playback, wake);
  return std::make_unique<FileFeed>(std::move(sources), playback, wake);
}

}  // namespace fragsight::viewer
