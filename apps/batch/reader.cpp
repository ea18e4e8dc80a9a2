#include "apps/batch/reader.hpp"

#include "engine/fail.hpp"

namespace fragsight::batch {
namespace {

using Kind = media::Source::Kind;

/// Enough that a slow file does not leave the other threads idle.
constexpr std::size_t kImagesForThread = 8;
/// A 12-megapixel photograph being decoded, and most of another waiting.
constexpr std::size_t kBytesForThread = 64'000'000;
constexpr std::size_t kVideoFramesAhead = 4;

/// Whatever goes wrong with a file, lack of memory too, fails that file alone.
template <typename Step>
std::string errorOf(Step step) {
  try {
    step();
    return {};
  } catch (const std::bad_alloc&) {
    return "there is not enough memory to decode it";
  } catch (const std::exception& error) {
    return error.what();
  }
}

void requireNoProblem(const media::Source& source) {
  if (!source.problem.empty()) fail(ErrorKind::File, "{}", source.problem);
}

std::future<Frame> atHand(Frame frame) {
  std::promise<Frame> promise;
  promise.set_value(std::move(frame));
  return promise.get_future();
}

}  // namespace

Reader::Reader(const Settings& settings, const Inputs& inputs, const Pipeline& pipeline, Position start)
    : settings_(settings),
      inputs_(inputs),
      pipeline_(pipeline),
      capacity_(kImagesForThread * settings.threads),
      budget_(kBytesForThread * settings.threads),
      frames_(capacity_),
      decoders_(settings.threads),
      feeder_(std::async(std::launch::async, [this, start] { readAll(start); })) {}

Reader::~Reader() {
  closed_ = true;
  frames_.close();
  budget_.releaseAll();
}

bool Reader::readyBy(std::chrono::steady_clock::time_point deadline) {
  if (!upcoming_ && frames_.starved(deadline)) return false;
  if (!upcoming_) upcoming_ = frames_.pop();
  return !upcoming_ || !isUnderWay(*upcoming_, deadline);
}

std::optional<Frame> Reader::next() {
  if (!upcoming_) upcoming_ = frames_.pop();
  if (!upcoming_) {
    if (feeder_.valid()) feeder_.get();
    return std::nullopt;
  }
  Frame frame = std::exchange(upcoming_, std::nullopt)->get();
  budget_.moveTo(++given_);
  return frame;
}

void Reader::readAll(Position start) {
  const Closer closer(frames_);
  linesWritten_ = start.lines;
  for (std::size_t source = start.source; source < inputs_.size(); source += settings_.shard.count) {
    if (pipeline_.sequence != Sequence::AllInputs) index_ = lines_ = 0;
    if (!wantsMore()) return;
    inputs_.kind(source) == Kind::Image ? readImage(source) : readVideo(source);
    linesWritten_ = 0;
  }
}

bool Reader::countLine() { return ++lines_ > linesWritten_; }

bool Reader::wantsMore() const { return !closed_ && lines_ < settings_.frames; }

Frame Reader::holding(Frame frame, const cv::Mat& image) const {
  frame.size = image.size();
  frame.prepared = pipeline_.prepare ? pipeline_.prepare(image) : image;
  if (settings_.drawFolder) frame.image = image;
  return frame;
}

void Reader::send(std::future<Frame> frame, std::size_t weight) {
  ++sent_;
  frames_.push(std::move(frame), weight);
}

void Reader::readImage(std::size_t source) {
  const int index = index_++;
  if (index % settings_.stride != 0 || !countLine()) return;
  const auto decode = [this, source, index, number = sent_] {
    const auto admit = [&](cv::Size size) {
      media::requireMegapixels(size, settings_.maxMegapixels);
      budget_.take(number, std::size_t{3} * size.width * size.height);
    };
    Frame frame{source, index};
    frame.error = errorOf([&] {
      const media::Source image = inputs_.source(source);
      requireNoProblem(image);
      frame = holding(frame, media::readImage(image.path, admit));
    });
    return frame;
  };
  send(decoders_.run(decode), 1);
}

void Reader::readVideo(std::size_t source) {
  const media::Source input = inputs_.source(source);
  // A camera's frames only grow stale in a queue.
  const std::size_t weight = input.kind == Kind::Camera ? capacity_ : capacity_ / kVideoFramesAhead;
  std::optional<media::Video> video;
  bool more = true;
  for (int passed = 1; more && wantsMore(); ++passed) {
    Frame frame{source, index_};
    const bool chosen = index_ % settings_.stride == 0;
    frame.error = errorOf([&] {
      if (!video) {
        requireNoProblem(input);
        media::Video opened =
            input.kind == Kind::Camera ? media::openCamera(input.camera) : media::openVideo(input.path);
        media::requireMegapixels(opened.size, settings_.maxMegapixels);
        video = std::move(opened);
      }
      more = video->advance();
      if (more && chosen && lines_ >= linesWritten_) frame = holding(frame, video->current());
    });
    if (!more) return;
    ++index_;
    more = video.has_value();
    if (more) {
      const double expected = std::min(video->frameCount, 1.0 * settings_.frames * settings_.stride);
      frame.share = expected > 0 ? std::min(passed / expected, 1.0) : 0;
      frame.framesPerSecond = video->framesPerSecond / settings_.stride;
    }
    if ((chosen || !frame.error.empty()) && countLine()) send(atHand(std::move(frame)), weight);
  }
}

}  // namespace fragsight::batch
