#include <condition_variable>
#include <mutex>
#include <thread>
#include <utility>

#include "apps/media/codecs.hpp"
#include "apps/viewer/feed.hpp"
#include "engine/fail.hpp"

namespace fragsight::viewer {
namespace {

using namespace std::chrono_literals;

/// Reads a camera as fast as it gives frames, and keeps the newest. Opens it again whenever it fails.
struct Camera {
  void film(std::optional<media::Video> video) {
    for (std::unique_lock lock(mutex); !stopping;) {
      if (std::exchange(modeChanged, false)) video.reset();
      const media::CameraMode wanted = mode;
      lock.unlock();
      Shot shot = read(video, wanted);
      lock.lock();
      if (stopping) break;
      problem = shot.problem;
      if (!problem.empty()) {
        changed.wait_for(lock, 300ms, [this] { return stopping; });
        continue;
      }
      if (newest && counting) ++skipped;
      newest = std::move(shot);
      lastArrival = Clock::now();
      wake();
    }
    video.reset();
    const std::scoped_lock lock(mutex);
    stopped = true;
    changed.notify_all();
  }

  Shot read(std::optional<media::Video>& video, const media::CameraMode& wanted) const {
    try {
      if (!video) video = media::openCamera(index, wanted);
      const cv::Mat image = video->next();
      return {image, {}, name, video->framesPerSecond, video->captured(), true};
    } catch (const std::exception& error) {
      video.reset();
      return {.problem = error.what()};
    }
  }

  int index = 0;
  std::string name;
  Wake wake;

  std::mutex mutex;  ///< For all that follows.
  std::condition_variable changed;
  media::CameraMode mode;
  bool modeChanged = false;
  std::optional<Shot> newest;
  Clock::time_point lastArrival = Clock::now();
  std::string problem;
  bool counting = true;
  int skipped = 0;
  bool stopping = false;
  bool stopped = false;
};

class CameraFeed : public Feed {
 public:
  CameraFeed(int index, const Playback& playback, const Wake& wake) {
    camera_->index = index;
    camera_->name = fmt::format("camera:{}", index);
    camera_->wake = wake;
    camera_->mode = {playback.cameraSize, playback.framesPerSecond};
    media::Video video;
    try {
      video = media::openCamera(index, camera_->mode);
    } catch (const Error& error) {
      fail(error.kind(), "{}: {}", camera_->name, error.what());
    }
    CameraFeed::play(playback.playing.value_or(true));
    thread_ = std::thread(&Camera::film, camera_, std::move(video));
  }

  ~CameraFeed() override {
    std::unique_lock lock(camera_->mutex);
    camera_->stopping = true;
    camera_->changed.notify_all();
    // OpenCV waits ten seconds for a stalled camera, and nobody should have to.
    const bool stopped = camera_->changed.wait_for(lock, 1s, [this] { return camera_->stopped; });
    lock.unlock();
    stopped ? thread_.join() : thread_.detach();
  }

  std::optional<Shot> take() override {
    const std::scoped_lock lock(camera_->mutex);
    if (!camera_->newest || (!playing() && !stepping_)) return std::nullopt;
    stepping_ = false;
    return std::exchange(camera_->newest, std::nullopt);
  }

  void play(bool playing) override {
    const std::scoped_lock lock(camera_->mutex);
    camera_->counting = playing;
    Feed::play(playing);
  }

  void step(bool forward) override {
    play(false);
    stepping_ = forward;
  }

  [[nodiscard]] bool live() const override { return true; }

  [[nodiscard]] std::string trouble() const override {
    const std::scoped_lock lock(camera_->mutex);
    if (!camera_->problem.empty()) return fmt::format("{} is disconnected: {}", camera_->name, camera_->problem);
    return Clock::now() - camera_->lastArrival > 2s ? camera_->name + " has stalled: it sends no frames" : "";
  }

  [[nodiscard]] int skipped() const override {
    const std::scoped_lock lock(camera_->mutex);
    return camera_->skipped;
  }

  void ask(cv::Size size, double framesPerSecond) override {
    const std::scoped_lock lock(camera_->mutex);
    if (!size.empty()) camera_->mode.size = size;
    if (framesPerSecond > 0) camera_->mode.framesPerSecond = framesPerSecond;
    camera_->modeChanged = true;
  }

 private:
  std::shared_ptr<Camera> camera_ = std::make_shared<Camera>();
  bool stepping_ = true;  ///< A camera that starts paused still shows one frame.
  std::thread thread_;
};

}  // namespace

std::unique_ptr<Feed> openCameraFeed(int index, const Playback& playback, const Wake& wake) {
  return std::make_unique<CameraFeed>(index, playback, wake);
}

}  // namespace fragsight::viewer
