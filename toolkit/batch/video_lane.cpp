#include "toolkit/batch/video_lane.hpp"

#include <fmt/chrono.h>

#include <cmath>
#include <thread>

#include "toolkit/batch/progress.hpp"

namespace fragsight::batch {
namespace {

using Seconds = std::chrono::duration<double>;

std::unique_ptr<media::Video> openSource(const media::Source& source, const Settings& settings,
                                         const media::VideoOptions& options) {
  return settings.blankSize ? blankVideo(*settings.blankSize, settings.shaderRate) : media::openVideo(source, options);
}

}  // namespace

void LaneContext::fill(InputFrame& frame, const media::VideoPicture& picture, double time) const {
  const FrameInfo info{time, static_cast<int>(frame.source)};
  frame.size = picture.size();
  frame.prepared = picture.planes ? task.pipeline.preparePlanes(*picture.planes, info)
                                  : task.pipeline.prepare(exclusiveFrame(picture.image, info));
  if (settings.keepsPictures()) frame.picture = picture;
}

InputFrame LaneContext::frameOf(std::size_t source) const {
  return {.source = source, .fingerprint = settings.output.empty() ? "" : inputs.fingerprint(source)};
}

void LaneContext::send(InputFrame frame) const {
  const std::size_t megapixels = std::max(frame.size.area() / 1'000'000, 1);
  std::promise<InputFrame> promise;
  promise.set_value(std::move(frame));
  frames.push(promise.get_future(), megapixels);
}

VideoLane::VideoLane(LaneContext& context, std::size_t source, FrameCount& count, Segment kept)
    : context_(context),
      settings_(context.settings),
      source_(context.inputs.source(source)),
      blank_(context.frameOf(source)),
      count_(count),
      kept_(std::move(kept)) {
  std::ranges::transform(context.task.boundInputs, std::back_inserter(boundInputs_), &BoundInput::fresh);
}

bool VideoLane::wantsMore() const { return !context_.stop.stop_requested() && count_.lines < settings_.frames; }

void VideoLane::run(const std::function<void()>& onLive) {
  media::VideoOptions options = context_.plan.options;
  options.stop = context_.stop;
  const bool mayReturn =
      source_.problem.empty() && (source_.kind == media::Source::Kind::Camera || !source_.url.empty());
  bool hopeful = !source_.isFile();
  for (bool again = true; again && wantsMore();) {
    std::unique_ptr<media::Video> video;
    const std::string error = errorOf([&] { video = openSource(source_, settings_, options); });
    if (video) {
      live_ = video->info().live || (settings_.live && !source_.isFile());
      if (live_) onLive();
      if (!source_.isFile() && !std::exchange(hopeful, true)) ++context_.hopeful;
      again = play(*video) && live_;
      video->finishSound();
    } else if (attempts_ == 0) {
      sendError(error, std::nullopt);
      if (source_.isFile()) ++count_.frames;
    }
    video.reset();
    if (!started_ && !error.empty() && std::exchange(hopeful, false)) --context_.hopeful;
    again = again && mayReturn && backOff();
  }
  if (hopeful) --context_.hopeful;
  finish();
}

void VideoLane::finish() {
  if (wholeVideo_ && !reachedStart_ && settings_.start > 0 && kept_.lines == 0)
    say(fmt::format("{}: it ends before --start {:g}", source_.path.string(), settings_.start));
  if (dropped_ > 0) {
    say(fmt::format("{}: {} of {} frames were dropped, since the run could not keep up", source_.path.string(),
                    dropped_, dropped_ + count_.lines));
  }
  InputFrame mark = blank_;
  mark.last = mark.isMark = true;
  mark.wholeVideo = wholeVideo_;
  context_.send(std::move(mark));
}

bool VideoLane::backOff() {
  constexpr double kFirstWait = 0.05;
  constexpr double kMaxWait = 5;
  if (!wantsMore() || attempts_ >= settings_.reconnects) return false;
  // A mistyped address must not keep the run alive, but a camera that starts late may join the others.
  const auto worthIt = [&] { return started_ || context_.hopeful > 0; };
  const Clock::time_point now = Clock::now();
  const Seconds wait(std::min(kFirstWait * std::exp2(attempts_++), kMaxWait));
  while (wantsMore() && worthIt() && Clock::now() - now < wait) std::this_thread::sleep_for(Seconds(kFirstWait / 2));
  return wantsMore() && worthIt();
}

void VideoLane::seek(media::Video& video) {
  // Where there were errors, only the same path through the video gives the same lines.
  if (kept_.lines > 0 && kept_.errors == 0) {
    count_.lines = kept_.lines;
    video.seek(kept_.lastFrame + 1);
  } else if (settings_.start > 0) {
    video.seekTime(settings_.start - kTimeSlack);
  }
}

InputFrame VideoLane::frameAt(const media::Video& video) const {
  InputFrame frame = blank_;
  frame.index = firstIndex_ + video.index();
  frame.time = firstTime_ + video.time();
  const media::Video::Info& info = video.info();
  const double rate = info.framesPerSecond;
  const double expected = std::min({info.frameCount - settings_.start * rate, (settings_.end - settings_.start) * rate,
                                    1.0 * settings_.frames * settings_.stride});
  frame.share = expected > 0 ? std::clamp((video.index() + 1 - settings_.start * rate) / expected, 0.0, 1.0) : 0;
  frame.framesPerSecond = settings_.redactFolder && !live_ ? rate : rate / settings_.stride;
  frame.sound = video.sound();
  frame.soundShift = firstTime_;
  return frame;
}

void VideoLane::noteConnected(const media::Video& video) {
  // The time goes on through an outage, by the clock.
  if (started_) firstTime_ = std::max(Seconds(Clock::now() - *started_).count(), lastTime_ + 1e-3) - video.time();
  say(fmt::format("{}: {} at {:%FT%TZ}, which is the time {:.3f}", source_.path.string(),
                  started_ ? "it is back" : "its first frame came", fmt::gmtime(std::time(nullptr)),
                  firstTime_ + video.time()));
  if (!started_) started_ = Clock::now();
  attempts_ = 0;
}

void VideoLane::deliver(InputFrame frame, media::Video& video, std::string error) {
  if (error.empty() && count_.lines >= kept_.lines) {
    error = errorOf([&] {
      context_.fill(frame, video.current(context_.plan.form), *frame.time);
      for (BoundInput& input : boundInputs_)
        dataOf(*frame.prepared).companions.emplace_back(input.name(), input.at(frame.index));
    });
  }
  if (!error.empty()) {
    if (attempts_ == 0) sendError(error, video.index() >= 0 ? frame.time : std::nullopt);
  } else if (live_) {
    sendNewest(std::move(frame));
  } else if (!frame.reported || ++count_.lines > kept_.lines) {
    context_.send(std::move(frame));
  }
}

bool VideoLane::play(media::Video& video) {
  firstIndex_ = count_.frames;
  std::string error = live_ ? "" : errorOf([&] { seek(video); });
  if (!error.empty()) sendError(error, std::nullopt);
  for (bool more = error.empty(), first = true; more && wantsMore();) {
    error = errorOf([&] { more = video.advance(); });
    if (!more) {
      wholeVideo_ = true;
      break;
    }
    if (error.empty() && live_ && std::exchange(first, false)) noteConnected(video);
    InputFrame frame = frameAt(video);
    count_.frames = frame.index + 1;
    if (settings_.isPastEnd(*frame.time)) return false;
    reachedStart_ |= !settings_.isBeforeStart(*frame.time);
    frame.reported = frame.index % settings_.stride == 0;
    const bool wanted = frame.reported || (settings_.redactFolder && !live_);
    const bool chosen = wanted && !settings_.isBeforeStart(*frame.time);
    if (error.empty() && !chosen) continue;
    deliver(std::move(frame), video, error);
  }
  return video.broken();
}

void VideoLane::sendError(std::string message, std::optional<double> time) {
  if (context_.stop.stop_requested() || (source_.isFile() && ++count_.lines <= kept_.lines)) return;
  InputFrame frame = blank_;
  frame.error = std::move(message);
  frame.time = time;
  frame.share = 0;
  context_.send(std::move(frame));
  // A later frame must not take the place of one that waits before this line.
  newest_ = std::make_shared<NewestFrame>();
}

void VideoLane::sendNewest(InputFrame frame) {
  // Frames come in bursts, a playlist's by whole segments. Those are offered at twice their own pace at most.
  constexpr double kMaxPatience = 0.25;
  const Seconds patience(std::min((*frame.time - lastTime_) / 2, kMaxPatience));
  lastTime_ = *frame.time;
  frame.dropped = dropped_;
  const bool replaced =
      newest_->put(std::move(frame), lastOffer_ + std::chrono::duration_cast<Clock::duration>(patience));
  lastOffer_ = Clock::now();
  ++(replaced ? dropped_ : count_.lines);
  // What waits in the queue is only the turn, so the frame is the newest when that comes.
  if (!replaced) context_.frames.push(std::async(std::launch::deferred, &NewestFrame::take, newest_), 0);
}

}  // namespace fragsight::batch
