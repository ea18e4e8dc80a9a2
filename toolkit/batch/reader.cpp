#include "toolkit/batch/reader.hpp"

#include <list>
#include <opencv2/imgproc.hpp>
#include <semaphore>

#include "engine/fail.hpp"
#include "toolkit/media/bit_depth.hpp"

namespace fragsight::batch {
namespace {

using Kind = media::Source::Kind;

/// Enough that a slow file does not leave the other threads idle. A video's frame counts once for each megapixel.
constexpr std::size_t kImagesForThread = 8;
/// A 12-megapixel photograph being decoded, and most of another waiting.
constexpr std::size_t kBytesForThread = 64'000'000;
/// With no core left for them, the GPU's thread and the writer's wait on each other for whole time slices.
constexpr int kThreadsForSpareCore = 12;
/// A long list of URLs may be of files, which must not all be open at once.
constexpr int kMaxDownloads = 16;

/// Runs each job on a thread of its own, only so many at once.
class Lanes {
 public:
  explicit Lanes(int places) : places_(places) {}

  /// Waits for a place, if the job needs one. The job is given a function that frees its place early.
  template <typename Job>
  void start(Job job, bool needsPlace = true) {
    if (needsPlace) places_.acquire();
    jobs_.remove_if([](std::future<void>& other) { return !isUnderWay(other) && (other.get(), true); });
    jobs_.push_back(std::async(std::launch::async, [this, job, needsPlace] {
      yieldToGpuThread();
      std::shared_ptr<void> place(nullptr, [&](void* /*none*/) { places_.release(needsPlace ? 1 : 0); });
      job([&] { place.reset(); });
    }));
  }

  /// Throws what a job has thrown.
  void finish() {
    for (std::future<void>& job : jobs_) job.get();
  }

 private:
  std::counting_semaphore<> places_;
  std::list<std::future<void>> jobs_;
};

}  // namespace

Reader::Reader(const Settings& settings, const Inputs& inputs, const Task& task, const DecodingPlan& plan,
               const EarlierRun& earlier)
    : settings_(settings),
      inputs_(inputs),
      budget_(kBytesForThread * settings.threads),
      frames_(kImagesForThread * settings.threads),
      context_{settings, inputs, task, plan, frames_, stop_.get_token()},
      decoders_(settings.threads - settings.threads / kThreadsForSpareCore),
      feeder_(std::async(std::launch::async, [this, &earlier] { readAll(earlier); })) {}

Reader::~Reader() {
  stop_.request_stop();
  frames_.close();
  budget_.releaseAll();
}

bool Reader::readyBy(std::chrono::steady_clock::time_point deadline) {
  if (!upcoming_ && frames_.starved(deadline)) return false;
  if (!upcoming_) upcoming_ = frames_.pop();
  return !upcoming_ || !isUnderWay(*upcoming_, deadline);
}

std::optional<InputFrame> Reader::next() {
  if (!upcoming_) upcoming_ = frames_.pop();
  if (!upcoming_) {
    if (feeder_.valid()) feeder_.get();
    return std::nullopt;
  }
  InputFrame frame = std::exchange(upcoming_, std::nullopt)->get();
  if (!frame.isMark && inputs_.kind(frame.source) == Kind::Image) budget_.moveTo(++imagesGiven_);
  return frame;
}

bool Reader::readsAlongside(std::size_t source) const {
  const Kind kind = inputs_.kind(source);
  return (kind == Kind::Stream || kind == Kind::Camera) && context_.task.sequence != Sequence::AllInputs;
}

void Reader::readAll(const EarlierRun& earlier) {
  const Closer closer(frames_);
  std::ranges::transform(context_.task.boundInputs, std::back_inserter(boundInputs_), &BoundInput::fresh);
  std::future<void> streams = std::async(std::launch::async, [this] { readStreams(); });
  readFiles(earlier);
  streams.get();
}

void Reader::readStreams() {
  std::vector<std::size_t> sources;
  for (std::size_t source = settings_.shard.index; source < inputs_.size(); source += settings_.shard.count) {
    if (readsAlongside(source)) sources.push_back(source);
  }
  const auto mayBeFile = [&](std::size_t source) {
    const std::string url = lowerCased(inputs_.source(source).url);
    return url.starts_with("http") || url.starts_with("ftp") || url.starts_with("file");
  };
  std::ranges::stable_partition(sources, std::not_fn(mayBeFile));
  context_.hopeful += static_cast<int>(sources.size());
  Lanes lanes(kMaxDownloads);
  for (const std::size_t source : sources) {
    if (stop_.stop_requested()) break;
    const auto read = [this, source](const std::function<void()>& freePlace) {
      FrameCount count;
      VideoLane(context_, source, count).run(freePlace);
    };
    lanes.start(read, mayBeFile(source));
  }
  lanes.finish();
}

void Reader::readFiles(const EarlierRun& earlier) {
  Lanes lanes(context_.plan.files);
  FrameCount count;
  for (std::size_t source = settings_.shard.index; source < inputs_.size(); source += settings_.shard.count) {
    const Segment& kept = earlier.kept(source);
    if (kept.complete || readsAlongside(source)) continue;
    if (context_.task.sequence != Sequence::AllInputs) count = {};
    if (stop_.stop_requested() || count.lines >= settings_.frames) break;
    if (inputs_.kind(source) == Kind::Image) {
      readImage(source, count);
    } else if (context_.plan.files == 1) {
      if (inputs_.kind(source) != Kind::Video) ++context_.hopeful;
      VideoLane(context_, source, count, kept).run();
    } else {
      lanes.start([this, source, &kept](const auto& /*freePlace*/) {
        FrameCount own;
        VideoLane(context_, source, own, kept).run();
      });
    }
  }
  lanes.finish();
}

void Reader::decodeImage(InputFrame& frame, int number, const media::Admit& admit) {
  const media::Source source = inputs_.source(frame.source);
  if (!source.problem.empty()) fail(ErrorKind::File, "{}", source.problem);
  if (!context_.task.pipeline.takesFullDepth()) return context_.fill(frame, {media::readImage(source.path, admit)}, 0);
  const cv::Mat image =
      settings_.blankSize ? cv::Mat::zeros(*settings_.blankSize, CV_8U) : readDeepPicture(source.path, admit);
  context_.fill(frame, {image}, frame.index / settings_.shaderRate);
  if (settings_.keepsPictures()) {
    cv::Mat opaque = image;
    if (image.channels() == 4) cv::cvtColor(image, opaque = cv::Mat(), cv::COLOR_BGRA2BGR);
    frame.picture.image = media::toEightBits(opaque);
  }
  for (BoundInput& input : boundInputs_) {
    std::unique_lock turn(boundVideos_, std::defer_lock);
    if (input.isVideo()) turn.lock();
    dataOf(*frame.prepared).companions.emplace_back(input.name(), input.at(number));
  }
}

void Reader::readImage(std::size_t source, FrameCount& count) {
  const int index = count.frames++;
  const bool outOfTime = inputs_.foldersAreVideos() && (settings_.isBeforeStart(inputs_.timeOf(source)) ||
                                                        settings_.isPastEnd(inputs_.timeOf(source)));
  if (outOfTime || index % settings_.stride != 0)
    return context_.send({.source = source, .last = true, .isMark = true});
  ++count.lines;
  const auto decode = [this, source, index, number = imagesSent_++] {
    const auto admit = [&](cv::Size size) {
      media::requireMegapixels(size, settings_.maxMegapixels);
      budget_.take(number, std::size_t{3} * size.width * size.height);
    };
    InputFrame frame = context_.frameOf(source);
    frame.index = index;
    frame.last = true;
    const bool inSequence = context_.task.sequence == Sequence::AllInputs;
    frame.error = errorOf([&] { decodeImage(frame, inSequence ? index : static_cast<int>(source), admit); });
    return frame;
  };
  frames_.push(decoders_.run(decode));
}

}  // namespace fragsight::batch
