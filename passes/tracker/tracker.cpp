#include <fragsight/tracker.hpp>

#include <algorithm>

#include "engine/cuda_status.hpp"
#include "engine/fail.hpp"
#include "passes/tracker/grey_frame.hpp"
#include "passes/tracker/integral.hpp"
#include "passes/tracker/keypoints.hpp"
#include "passes/tracker/spec.hpp"
#include "passes/tracker/target.hpp"

namespace fragsight {

namespace {

/// Each frame needs the last one's result, so `start` does all the work.
class TrackerPipeline : public Pipeline {
 public:
  TrackerPipeline(const Spec& spec, const Context& context, Settings settings)
      : Pipeline(spec, context, std::move(settings)),
        options_(own<TrackerOptions>()),
        cudaDevice_(engine::resolveCuda(workspace().device(), options_.cuda)),
        frame_(workspace()),
        integral_(workspace()),
        finder_(options_.keypoints ? makeSourceFinder(options_.keypoints) : makeHessianFinder(workspace())),
        booster_(makeBooster(workspace().device(), {options_.classifiers, options_.selectors, options_.features},
                             options_.seed, cudaDevice_, options_.timePasses)),
        timer_(options_.timePasses) {}

  [[nodiscard]] bool needsColour() const override { return false; }

  Result add(const Frame& frame, const Quad& quad) override {
    const engine::Device::Scope scope(workspace().device());
    requireNoneInFlight("add");
    check(frame);
    load(frame);
    FirstView view(rectifier_, quad);
    withKeypoints([] {},
                  [&](std::span<const Sample> keypoints) {
                    targets_.emplace_back(nextId_, quad, std::move(view), *booster_, keypoints, options_);
                  });
    ++nextId_;
    return Result(tracks());
  }

  Result remove(int id) override {
    const engine::Device::Scope scope(workspace().device());
    requireNoneInFlight("remove");
    if (std::erase_if(targets_, [id](const Target& target) { return target.track().id == id; }) == 0)
      fail(ErrorKind::Argument, "no object has the id {}", id);
    return Result(tracks());
  }

  [[nodiscard]] bool usesHistory() const override { return true; }
  [[nodiscard]] bool usesCuda() const override { return cudaDevice_.has_value(); }

 private:
  void start(const Frame& frame) override {
    load(frame);
    const auto follow = [&] {
      for (Target& target : targets_) timer_.time("follow", [&] { target.follow(rectifier_); });
    };
    withKeypoints(follow, [&](std::span<const Sample> keypoints) {
      for (Target& target : targets_) target.vote(keypoints);
      const std::vector<Track> last = tracks();
      for (Target& target : targets_) target.settle({&rectifier_, keypoints, last}, options_.threshold, timer_);
    });
  }

  Result finish() override { return Result(tracks()); }

  [[nodiscard]] std::vector<Track> tracks() const {
    std::vector<Track> tracks(targets_.size());
    std::ranges::transform(targets_, tracks.begin(), &Target::track);
    return tracks;
  }

  /// In software, the host sums far faster than the passes do.
  [[nodiscard]] bool sumsOnHost() const {
    return options_.executor == Executor::Auto && context().info().software &&
           static_cast<std::size_t>(size_.area()) <= IntegralImage::kMaxHostPixels;
  }

  void load(const Frame& frame) {
    workspace().timer().beginFrame();
    timer_.collect();
    frame_.load(frame);
    if (size_ != frame.size()) booster_->forgetTexture();
    size_ = frame.size();
    if (!dataOf(frame).texture || sumsOnHost() || options_.keypoints) return rectifier_.load(frame_.pixels());
    rectifier_.load(size_, [this](const cv::Rect& region) { return frame_.read(region); });
  }

  /// All objects share the frame's keypoints, their features, and its one GL-CUDA switch. The host does `meanwhile`
  /// as the GPU finds the keypoints and switches to CUDA.
  template <typename Meanwhile, typename Work>
  void withKeypoints(Meanwhile meanwhile, Work work) {
    const engine::Texture& integral =
        sumsOnHost() ? integral_.upload(frame_.pixels()) : integral_.run(frame_.texture());
    finder_->start(options_.keypoints ? frame_.pixels() : cv::Mat(), integral);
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
    if (options_.timePasses) collectTimes();
  }

  void collectTimes() {
    workspace().timer().endFrame();
    std::vector<PassTime> all = workspace().timer().collect();
    for (const std::vector<PassTime>& times : {booster_->finish(), timer_.collect()})
      all.insert(all.end(), times.begin(), times.end());
    setPassTimes(std::move(all));
  }

  const TrackerOptions& options_;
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
};

}  // namespace

std::unique_ptr<Pipeline> makeTrackerPipeline(const Spec& spec, const Context& context, Settings settings) {
  const auto& options = std::any_cast<const TrackerOptions&>(settings);
  requireRange("the number of selectors", options.selectors, 1, std::min(options.features, 128));
  return std::make_unique<TrackerPipeline>(spec, context, std::move(settings));
}

Tracker::Tracker(const Context& context, const TrackerOptions& options)
    : PipelineBase(makePipeline(trackSpec(), context, options)) {}

Track Tracker::add(const cv::Mat& image, const Quad& quad) { return add(exclusiveFrame(image), quad); }
Track Tracker::add(const TextureView& texture, const Quad& quad) { return add(Frame(texture), quad); }
Track Tracker::add(const Frame& frame, const Quad& quad) { return pipeline().add(frame, quad).items<Track>().back(); }
Track Tracker::add(const cv::Mat& image, const cv::Rect2f& box) { return add(image, quadOf(box)); }
Track Tracker::add(const TextureView& texture, const cv::Rect2f& box) { return add(texture, quadOf(box)); }
Track Tracker::add(const Frame& frame, const cv::Rect2f& box) { return add(frame, quadOf(box)); }
void Tracker::remove(int id) { pipeline().remove(id); }
std::vector<Track> Tracker::track(const cv::Mat& image) { return track(exclusiveFrame(image)); }
std::vector<Track> Tracker::track(const TextureView& texture) { return track(Frame(texture)); }
std::vector<Track> Tracker::track(const Frame& frame) { return pipeline().run(frame).items<Track>(); }
std::vector<Track> Tracker::collect() { return pipeline().collect().items<Track>(); }
void Tracker::setThreshold(float threshold) { pipeline().set("threshold", threshold); }

}  // namespace fragsight
