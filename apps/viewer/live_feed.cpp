#include <condition_variable>
#include <mutex>
#include <thread>
#include <utility>

#include "apps/viewer/feed.hpp"
#include "engine/fail.hpp"
#include "toolkit/media/video.hpp"

namespace fragsight::viewer {
namespace {

using namespace std::chrono_literals;

/// Reads a camera or a stream at its own pace, and keeps the newest frame. Opens it again whenever it fails.
struct LiveInput {
  void capture(std::unique_ptr<media::Video> video) {
    for (std::unique_lock lock(mutex); !stopping;) {
      if (modeChanged && source.kind == media::Source::Kind::Camera) video.reset();
      modeChanged = false;
      const media::CameraMode wanted = mode;
      lock.unlock();
      CapturedFrame captured = read(video, wanted);
      lock.lock();
      if (stopping) break;
      if (!video) {
        problem = captured.problem;
        if (source.kind == media::Source::Kind::Stream && source.url.empty()) break;  // A pipe is read only once.
        retryAfter = std::min(2 * retryAfter, source.url.empty() ? kFirstRetry : kMaxRetry);
        changed.wait_for(lock, retryAfter, [this] { return stopping; });
      }
      if (captured.image.empty()) continue;
      if (source.kind == media::Source::Kind::Stream) {
        changed.wait_until(lock, dueAfter(*video), [this] { return stopping; });
        captured.time = Clock::now();
      }
      problem.clear();
      retryAfter = kFirstRetry / 2;
      if (newest && counting) ++skipped;
      newest = std::move(captured);
      lastArrival = Clock::now();
      wake();
    }
    video.reset();
    const std::scoped_lock lock(mutex);
    stopped = true;
    changed.notify_all();
  }

  /// A file from a server or a pipe would otherwise race by. A live one is let catch up after a burst.
  Clock::time_point dueAfter(const media::Video& video) {
    constexpr double kCatchingUp = 0.9;
    const double step = std::clamp(video.time() - lastTime, 0.0, 1.0) * (video.info().live ? kCatchingUp : 1);
    lastTime = video.time();
    due =
        std::max(due + std::chrono::duration_cast<Clock::duration>(std::chrono::duration<double>(step)), Clock::now());
    return due;
  }

  /// Closes the video unless more may come of it.
  CapturedFrame read(std::unique_ptr<media::Video>& video, const media::CameraMode& wanted) const {
    try {
      if (!video) video = open(wanted);
      const cv::Mat image = video->next();
      if (!image.empty())
        return {image, {}, name, video->info().framesPerSecond, video->captured(), true, video->time()};
      video.reset();
      return {.problem = "it has ended"};
    } catch (const std::exception& error) {
      if (video && video->broken()) video.reset();
      return {.problem = error.what()};
    }
  }

  [[nodiscard]] std::unique_ptr<media::Video> open(const media::CameraMode& wanted) const {
    return media::openVideo(source, {.stop = stop.get_token(), .camera = wanted});
  }

  static constexpr std::chrono::milliseconds kFirstRetry = 300ms;
  static constexpr std::chrono::milliseconds kMaxRetry = 5s;

  media::Source source;
  std::string name;
  std::stop_source stop;
  std::chrono::milliseconds retryAfter = kFirstRetry / 2;
  Clock::time_point due;
  double lastTime = 0;
  Wake wake;

  std::mutex mutex;  ///< For all that follows.
  std::condition_variable changed;
  media::CameraMode mode;
  bool modeChanged = false;
  std::optional<CapturedFrame> newest;
  Clock::time_point lastArrival = Clock::now();
  std::string problem;
  bool counting = true;
  int skipped = 0;
  bool stopping = false;
  bool stopped = false;
};

class LiveFeed : public Feed {
 public:
  LiveFeed(const media::Source& source, const Playback& playback, const Wake& wake) {
    input_->source = source;
    input_->name = source.path;
    input_->wake = wake;
    input_->mode = {playback.cameraSize, playback.framesPerSecond};
    std::unique_ptr<media::Video> video;
    try {
      video = input_->open(input_->mode);
    } catch (const Error& error) {
      fail(error.kind(), "{}: {}", input_->name, error.what());
    }
    LiveFeed::play(playback.playing.value_or(true));
    thread_ = std::thread(&LiveInput::capture, input_, std::move(video));
  }

  ~LiveFeed() override {
    std::unique_lock lock(input_->mutex);
    input_->stopping = true;
    input_->stop.request_stop();
    input_->changed.notify_all();
    // OpenCV waits ten seconds for a stalled camera, and nobody should have to.
    const bool stopped = input_->changed.wait_for(lock, 1s, [this] { return input_->stopped; });
    lock.unlock();
    if (stopped) {
      thread_.join();
    } else {
      thread_.detach();
    }
  }

  std::optional<CapturedFrame> take() override {
    const std::scoped_lock lock(input_->mutex);
    if (!input_->newest || (!playing() && !stepping_)) return std::nullopt;
    stepping_ = false;
    return std::exchange(input_->newest, std::nullopt);
  }

  void play(bool playing) override {
    const std::scoped_lock lock(input_->mutex);
    input_->counting = playing;
    Feed::play(playing);
  }

  void step(bool forward) override {
    play(false);
    stepping_ = forward;
  }

  [[nodiscard]] bool live() const override { return true; }

  [[nodiscard]] std::string outage() const override {
    const std::scoped_lock lock(input_->mutex);
    if (!input_->problem.empty()) return fmt::format("{} is disconnected: {}", input_->name, input_->problem);
    return Clock::now() - input_->lastArrival > 2s ? input_->name + " has stalled: it sends no frames" : "";
  }

  [[nodiscard]] int skipped() const override {
    const std::scoped_lock lock(input_->mutex);
    return input_->skipped;
  }

  void ask(cv::Size size, double framesPerSecond) override {
    const std::scoped_lock lock(input_->mutex);
    if (!size.empty()) input_->mode.size = size;
    if (framesPerSecond > 0) input_->mode.framesPerSecond = framesPerSecond;
    input_->modeChanged = true;
  }

 private:
  std::shared_ptr<LiveInput> input_ = std::make_shared<LiveInput>();
  bool stepping_ = true;  ///< A camera that starts paused still shows one frame.
  std::thread thread_;
};

}  // namespace

std::unique_ptr<Feed> openLiveFeed(const media::Source& source, const Playback& playback, const Wake& wake) {
  return std::make_unique<LiveFeed>(source, playback, wake);
}

}  // namespace fragsight::viewer
