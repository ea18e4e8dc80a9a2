#pragma once

#include <chrono>
#include <functional>
#include <memory>

#include "apps/viewer/options.hpp"
#include "toolkit/media/sources.hpp"

namespace fragsight::viewer {

using Clock = std::chrono::steady_clock;
inline double seconds(Clock::duration span) { return std::chrono::duration<double>(span).count(); }

/// A frame, or the reason why there is none.
struct CapturedFrame {
  cv::Mat image{};
  std::string problem{};
  std::string name{};  ///< Of its file or camera.
  double framesPerSecond = 0;
  Clock::time_point time{};           ///< This is when it was captured, or when a file's turn came.
  bool follows = false;               ///< Whether it comes straight after the last one.
  std::optional<double> videoTime{};  ///< It is in seconds, by the video's own timestamps.
  std::filesystem::path file{};       ///< Only a still picture has one.
};

/// Where a feed is: among a video's frames, or else among a folder's files.
struct Timeline {
  int position = 0;
  int length = 0;  ///< 0 if it is not known.
  const char* unit = "frame";
};

/// Frames for the window, read on another thread. No call waits for one.
class Feed {
 public:
  virtual ~Feed() = default;

  /// The frame to show now, if there is a new one.
  virtual std::optional<CapturedFrame> take() = 0;
  /// When `take` will have one, if that depends on the clock alone.
  [[nodiscard]] virtual std::optional<Clock::time_point> due() const { return std::nullopt; }

  [[nodiscard]] bool playing() const { return playing_; }
  virtual void play(bool playing) { playing_ = playing; }
  /// Pauses, and moves on by one frame or back by one.
  virtual void step(bool forward) = 0;

  // Files only.
  [[nodiscard]] virtual Timeline timeline() const { return {}; }
  [[nodiscard]] virtual bool ended() const { return false; }
  virtual void seek(int /*position*/) {}
  virtual void skipFiles(int /*count*/) {}

  // Cameras and streams only.
  [[nodiscard]] virtual bool live() const { return false; }
  /// Why no frames come. Empty while they do.
  [[nodiscard]] virtual std::string outage() const { return {}; }
  /// The frames that a newer one replaced before they were taken.
  [[nodiscard]] virtual int skipped() const { return 0; }
  virtual void ask(cv::Size /*size*/, double /*framesPerSecond*/) {}

 private:
  bool playing_ = true;
};

/// Called from the reading thread when there is news.
using Wake = std::function<void()>;

/// Throws if there is nothing to show. The first frame of files can be taken at once.
std::unique_ptr<Feed> openFeed(const std::vector<std::string>& inputs, const Playback& playback, const Wake& wake);
/// One black picture, for a shader that needs none.
std::unique_ptr<Feed> openBlankFeed(cv::Size size);
/// For a camera, a URL or a pipe.
std::unique_ptr<Feed> openLiveFeed(const media::Source& source, const Playback& playback, const Wake& wake);

}  // namespace fragsight::viewer
