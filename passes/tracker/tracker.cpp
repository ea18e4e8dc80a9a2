#include <fragsight/tracker.hpp>

#include <algorithm>

#include "engine/cuda_status.hpp"
#include "engine/fail.hpp"
#include "passes/tracker/grey_frame.hpp"
#include "passes/tracker/integral.hpp"
#include "passes/tracker/keypoints.hpp"
#include "passes/tracker/target.hpp"

namespace fragsight {

using Scope = engine::Device::Scope;

class Tracker::Impl {
 public:
  Impl(const Context& context, const TrackerOptions& options)
      : options_(options),
        workspace_(context, {.executor = options.executor, .timePasses = options.timePasses}),
        cudaDevice_(engine::resolveCuda(workspace_.device(), options.cuda)),
        frame_(workspace_),
        integral_(workspace_),
        finder_(options.keypoints ? makeSourceFinder(options.keypoints) : makeHessianFinder(workspace_)),
        booster_(makeBooster(workspace_.device(), {options.classifiers, options.selectors, options.features},
                             options.seed, cudaDevice_, options.timePasses)),
        timer_(options.timePasses) {
    setThreshold(options.threshold);
  }

  template <typename Input>
  Track add(const Input& input, const Quad& quad) {
    const Scope scope(workspace_.device());
    load(input);
    FirstView view(rectifier_, quad);
    withKeypoints([] {},
                  [&](std::span<const Sample> keypoints) {
                    targets_.emplace_back(nextId_, quad, std::move(view), *booster_, keypoints, options_);
                  });
    ++nextId_;
    return targets_.back().track();
  }

  void remove(int id) {
    const Scope scope(workspace_.device());
    if (std::erase_if(targets_, [id](const Target& target) { return target.track().id == id; }) == 0)
      fail(ErrorKind::Argument, "no object has the id {}", id);
  }

  template <typename Input>
  std::vector<Track> track(const Input& input) {
    const Scope scope(workspace_.device());
    load(input);
    const auto follow = [&] {
      for (Target& target : targets_) timer_.time("follow", [&] { target.follow(rectifier_); });
    };
    withKeypoints(follow, [&](std::span<const Sample> keypoints) {
      for (Target& target : targets_) target.vote(keypoints);
      const std::vector<Track> last = tracks();
      for (Target& target : targets_) target.settle({&rectifier_, keypoints, last}, options_.threshold, timer_);
    });
    return tracks();
  }

  void setThreshold(float threshold) {
    requireRange("the threshold", threshold, 0, 1);
    options_.threshold = threshold;
  }

  [[nodiscard]] const engine::Workspace& workspace() const { return workspace_; }
  [[nodiscard]] bool usesCuda() const { return cudaDevice_.has_value(); }
  [[nodiscard]] const std::vector<PassTime>& passTimes() const { return passTimes_; }

 private:
  [[nodiscard]] std::vector<Track> tracks() const {
    std::vector<Track> tracks(targets_.size());
    std::ranges::transform(targets_, tracks.begin(), &Target::track);
    return tracks;
  }

  template <typename Input>
  void load(const Input& input) {
    workspace_.timer().beginFrame();
    timer_.collect();
    frame_.load(input);
    const cv::Size size = frame_.pixels().size();
    if (std::exchange(size_, size) != size) booster_->forgetTexture();
    rectifier_.load(frame_.pixels());
  }

  /// All objects share the frame's keypoints, their features, and its one crossing to CUDA. The host does `meanwhile`
  /// as the GPU finds the keypoints and crosses.
  template <typename Meanwhile, typename Work>
  void withKeypoints(Meanwhile meanwhile, Work work) {
    const bool byHost = options_.executor == Executor::Auto && workspace_.device().info().software &&
                        frame_.pixels().total() <= IntegralImage::kMostHostPixels;
    const engine::Texture& integral = byHost ? integral_.upload(frame_.pixels()) : integral_.run(frame_.texture());
    finder_->start(frame_.pixels(), integral);
    try {
      booster_->borrow(integral);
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
    if (options_.timePasses) collectTimes();
  }

  void collectTimes() {
    workspace_.timer().endFrame();
    passTimes_ = workspace_.timer().collect();
    for (const std::vector<PassTime>& times : {booster_->finish(), timer_.collect()})
      passTimes_.insert(passTimes_.end(), times.begin(), times.end());
  }

  TrackerOptions options_;
  engine::Workspace workspace_;
  std::optional<int> cudaDevice_;
  GreyFrame frame_;
  IntegralImage integral_;
  std::unique_ptr<KeypointFinder> finder_;
  std::unique_ptr<Booster> booster_;
  HostTimer timer_;
  Rectifier rectifier_;
  std::vector<Target> targets_;
  int nextId_ = 0;
  cv::Size size_;
  std::vector<PassTime> passTimes_;
};

Tracker::Tracker(const Context& context, const TrackerOptions& options) {
  requireRange("the number of classifiers", options.classifiers, 12, 1024);
  requireRange("the number of features", options.features, 16, kMostFeatures);
  requireRange("the number of selectors", options.selectors, 1, std::min(options.features, 128));
  requireRange("the number of samples", options.samples, 12, kMostSamples);
  const Scope scope(deviceOf(context));
  impl_ = std::make_unique<Impl>(context, options);
}

Tracker::Tracker(Tracker&&) noexcept = default;
Tracker& Tracker::operator=(Tracker&&) noexcept = default;
Tracker::~Tracker() = default;

Track Tracker::add(const cv::Mat& image, const Quad& quad) { return impl_->add(image, quad); }
Track Tracker::add(const TextureView& texture, const Quad& quad) { return impl_->add(texture, quad); }
Track Tracker::add(const cv::Mat& image, const cv::Rect2f& box) { return impl_->add(image, quadOf(box)); }
Track Tracker::add(const TextureView& texture, const cv::Rect2f& box) { return impl_->add(texture, quadOf(box)); }
void Tracker::remove(int id) { impl_->remove(id); }
std::vector<Track> Tracker::track(const cv::Mat& image) { return impl_->track(image); }
std::vector<Track> Tracker::track(const TextureView& texture) { return impl_->track(texture); }
void Tracker::setThreshold(float threshold) { impl_->setThreshold(threshold); }
Executor Tracker::executor() const { return impl_->workspace().executor(); }
bool Tracker::usesCuda() const { return impl_->usesCuda(); }
const std::vector<PassTime>& Tracker::passTimes() const { return impl_->passTimes(); }
std::vector<std::string> Tracker::textureNames() const { return impl_->workspace().textureNames(); }
TextureView Tracker::texture(std::string_view name) const { return impl_->workspace().texture(name).view(); }

}  // namespace fragsight
