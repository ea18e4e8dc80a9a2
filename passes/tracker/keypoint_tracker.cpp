#include "passes/tracker/keypoint_tracker.hpp"

#include <algorithm>

namespace fragsight {

KeypointTracker::KeypointTracker(engine::Workspace& workspace, const TrackerOptions& options,
                                 std::optional<int> cudaDevice)
    : workspace_(&workspace),
      options_(&options),
      frame_(workspace),
      integral_(workspace),
      finder_(options.keypoints ? makeSourceFinder(options.keypoints) : makeHessianFinder(workspace)),
      booster_(makeBooster(workspace.device(), {options.classifiers, options.selectors, options.features}, options.seed,
                           cudaDevice, options.timePasses)),
      timer_(options.timePasses) {}

Target KeypointTracker::add(const Frame& frame, int id, const Quad& quad) {
  load(frame);
  FirstView view(rectifier_, quad);
  std::optional<Target> target;
  withKeypoints([] {},
                [&](std::span<const Sample> keypoints) {
                  target.emplace(id, quad, std::move(view), *booster_, keypoints, *options_);
                });
  return std::move(*target);
}

void KeypointTracker::track(const Frame& frame, std::span<Target* const> targets, std::span<const Track> last) {
  load(frame);
  const auto follow = [&] {
    for (Target* target : targets) timer_.time("follow", [&] { target->follow(rectifier_); });
  };
  withKeypoints(follow, [&](std::span<const Sample> keypoints) {
    for (Target* target : targets) target->vote(keypoints);
    for (Target* target : targets) target->settle({&rectifier_, keypoints, last}, options_->threshold, timer_);
  });
}

/// In software, the host sums far faster than the passes do.
bool KeypointTracker::sumsOnHost() const {
  return options_->executor == Executor::Auto && workspace_->device().info().software &&
         static_cast<std::size_t>(size_.area()) <= IntegralImage::kMaxHostPixels;
}

void KeypointTracker::load(const Frame& frame) {
  timer_.collect();
  frame_.load(frame);
  if (size_ != frame.size()) booster_->forgetTexture();
  size_ = frame.size();
  if (!dataOf(frame).texture || sumsOnHost() || options_->keypoints) return rectifier_.load(frame_.pixels());
  rectifier_.load(size_, [this](const cv::Rect& region) { return frame_.read(region); });
}

/// The host does `meanwhile` as the GPU finds the keypoints and switches to CUDA.
void KeypointTracker::withKeypoints(const std::function<void()>& meanwhile,
                                    const std::function<void(std::span<const Sample>)>& work) {
  const engine::Texture& integral = sumsOnHost() ? integral_.upload(frame_.pixels()) : integral_.run(frame_.texture());
  finder_->start(options_->keypoints ? frame_.pixels() : cv::Mat(), integral);
  try {
    booster_->mapIntegral(integral);
    meanwhile();
    if (finder_->needsIntegralAgain()) booster_->close();
    const std::vector<cv::KeyPoint> found = finder_->finish();
    std::vector<Sample> keypoints(found.size());
    std::ranges::transform(found, keypoints.begin(), sampleOf);
    booster_->open(integral, keypoints);
    work(keypoints);
  } catch (...) {
    booster_->close();
    throw;
  }
  booster_->close();
}

std::vector<PassTime> KeypointTracker::collectTimes() {
  std::vector<PassTime> times = booster_->finish();
  std::ranges::move(timer_.collect(), std::back_inserter(times));
  return times;
}

}  // namespace fragsight
