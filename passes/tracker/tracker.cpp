#include <fragsight/tracker.hpp>

#include <algorithm>

#include "engine/cuda_status.hpp"
#include "engine/fail.hpp"
#include "passes/tracker/keypoint_tracker.hpp"
#include "passes/tracker/outline.hpp"
#include "passes/tracker/spec.hpp"
#include "passes/tracker/tracked_object.hpp"

namespace fragsight {

namespace {

constexpr float kMinFilterSide = 6;

/// Runs the step, and holds on to its error if that is a refusal of the object.
template <typename Step>
void unlessRefused(std::exception_ptr& refusal, const Step& step) {
  try {
    step();
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::Argument) throw;
    refusal = std::current_exception();
  }
}

/// Each frame needs the last one's result, so `start` does all the work.
class TrackerPipeline : public Pipeline {
 public:
  TrackerPipeline(const Spec& spec, const Context& context, Settings settings)
      : Pipeline(spec, context, std::move(settings)),
        options_(own<TrackerOptions>()),
        uploader_(workspace(), 1, "colour_frame") {
    const bool withKeypoints = options_.method != TrackMethod::Correlation;
    if (withKeypoints || options_.cuda == Cuda::On)
      cudaDevice_ = engine::resolveCuda(workspace().device(), options_.cuda);
    if (withKeypoints) keypoints_.emplace(workspace(), options_, cudaDevice_);
    if (options_.method != TrackMethod::Keypoints) filters_.emplace(workspace());
  }

  [[nodiscard]] bool needsColour() const override { return filters_.has_value(); }

  Result add(const Frame& frame, const Quad& quad) override {
    const engine::Device::Scope scope(workspace().device());
    requireNoneInFlight("add");
    check(frame);
    workspace().timer().beginFrame();
    const Quad outline = filters_ ? visiblePart(quad, frame.size(), kMinFilterSide) : quad;
    std::optional<Target> byKeypoints;
    std::optional<correlation::Target> byFilter;
    std::exception_ptr refusal;
    if (keypoints_) unlessRefused(refusal, [&] { byKeypoints = keypoints_->add(frame, nextId_, quad); });
    if (filters_) unlessRefused(refusal, [&] { byFilter = filters_->add(colourOf(frame), placementOf(outline)); });
    if (!byKeypoints && !byFilter) std::rethrow_exception(refusal);
    objects_.emplace_back(nextId_++, quad, outline, std::move(byKeypoints), byFilter);
    endFrame();
    return Result(tracks());
  }

  Result remove(int id) override {
    const engine::Device::Scope scope(workspace().device());
    requireNoneInFlight("remove");
    const auto object = std::ranges::find(objects_, id, [](const TrackedObject& one) { return one.track().id; });
    if (object == objects_.end()) fail(ErrorKind::Argument, "no object has the id {}", id);
    if (object->filter()) filters_->remove(*object->filter());
    objects_.erase(object);
    return Result(tracks());
  }

  [[nodiscard]] bool usesHistory() const override { return true; }
  [[nodiscard]] bool usesCuda() const override { return keypoints_ && cudaDevice_; }

 protected:
  void check(const Frame& frame) const override {
    Pipeline::check(frame);
    requireTrackable(frame.size(), deviceOf(context()));
  }

 private:
  void start(const Frame& frame) override {
    workspace().timer().beginFrame();
    runKeypoints(frame);
    runFilters(frame);
    for (TrackedObject& object : objects_) object.report();
    endFrame();
  }

  Result finish() override { return Result(tracks()); }

  void runKeypoints(const Frame& frame) {
    std::vector<Target*> targets;
    for (TrackedObject& object : objects_) {
      if (Target* target = object.keypointWork()) targets.push_back(target);
    }
    // Before there are objects, the viewer shows the keypoints among which to choose one.
    if (keypoints_ && (!targets.empty() || objects_.empty())) keypoints_->track(frame, targets, tracks());
  }

  void runFilters(const Frame& frame) {
    std::vector<TrackedObject*> owners;
    std::vector<TrackedObject::Search> searches;
    std::vector<correlation::Placement> taken;
    for (TrackedObject& object : objects_) {
      if (object.track().state == TrackState::Tracking) taken.push_back(object.placement());
      const std::optional<TrackedObject::Search> search = object.filterWork();
      if (!search) continue;
      owners.push_back(&object);
      searches.push_back(*search);
    }
    if (searches.empty()) return;
    const TextureView picture = colourOf(frame);
    filters_->locate(picture, searches, taken, options_.threshold);
    std::vector<TrackedObject::Update> updates;
    for (std::size_t i = 0; i < owners.size(); ++i) {
      if (const auto update = owners[i]->decide(searches[i].best, options_.threshold)) updates.push_back(*update);
    }
    filters_->update(picture, updates);
  }

  TextureView colourOf(const Frame& frame) { return uploader_.textureOf(frame, true).texture; }

  [[nodiscard]] std::vector<Track> tracks() const {
    std::vector<Track> tracks(objects_.size());
    std::ranges::transform(objects_, tracks.begin(), &TrackedObject::track);
    return tracks;
  }

  void endFrame() {
    if (!options_.timePasses) return;
    workspace().timer().endFrame();
    std::vector<PassTime> times = workspace().timer().collect();
    if (keypoints_) std::ranges::move(keypoints_->collectTimes(), std::back_inserter(times));
    setPassTimes(std::move(times));
  }

  const TrackerOptions& options_;
  std::optional<int> cudaDevice_;
  FrameUploader uploader_;
  std::optional<KeypointTracker> keypoints_;
  std::optional<correlation::FilterTracker> filters_;
  std::vector<TrackedObject> objects_;
  int nextId_ = 0;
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
