#include <fragsight/detector.hpp>

#include <limits>

#include "engine/fail.hpp"
#include "passes/common/frame_queue.hpp"
#include "passes/common/suppression.hpp"
#include "passes/hog/scanner.hpp"

namespace fragsight {

using Scope = engine::Device::Scope;

class Detector::Impl {
 public:
  Impl(const Context& context, const HogModel& model, const DetectorOptions& options)
      : workspace_(context, {.executor = options.executor, .timePasses = options.timePasses}),
        options_(options),
        object_(model.object),
        colour_(model.geometry.colour),
        queue_(workspace_, options.framesInFlight),
        uploader_(workspace_, options.framesInFlight),
        scanner_(workspace_, model, ScanRange(model, options), options.suppress) {
    setThreshold(options.threshold.value_or(model.threshold));
  }

  void submit(const cv::Mat& image) {
    checkImage(image);
    const Scope scope(workspace_.device());
    queue_.push([&](auto& slot) {
      slot.plan = scanner_.prepare(image.size());
      scanner_.scan(uploader_.upload(image, colour_), *options_.threshold, slot.list);
    });
  }

  void submit(const TextureView& texture) {
    const Scope scope(workspace_.device());
    const Frame frame = frameOf(texture);
    queue_.push([&](auto& slot) {
      slot.plan = scanner_.prepare(frame.size);
      scanner_.scan(frame, *options_.threshold, slot.list);
    });
  }

  std::vector<Detection> collect() {
    const Scope scope(workspace_.device());
    auto& [list, plan] = queue_.pop();
    return toDetections(readRanked(list), *plan);
  }

  void setThreshold(float threshold) {
    requireRange("the threshold", threshold, -1e30, 1e30);
    options_.threshold = threshold;
  }

  [[nodiscard]] const engine::Workspace& workspace() const { return workspace_; }
  [[nodiscard]] const FrameQueue<ScanPlan>& queue() const { return queue_; }

 private:
  [[nodiscard]] std::vector<Detection> toDetections(const std::vector<ScoredWindow>& ranked,
                                                    const ScanPlan& plan) const {
    const cv::Rect2f image({}, cv::Size2f(plan.frame()));
    const std::size_t limit = options_.maxDetections.value_or(std::numeric_limits<int>::max());
    std::vector<Detection> detections;
    detections.reserve(ranked.size());
    for (const auto& [window, score] : ranked) {
      const cv::Rect2f box = plan.toFrame(window, object_);
      if (!options_.suppress || !(box & image).empty()) detections.push_back({box, score});
    }
    if (!options_.suppress) {
      detections.resize(std::min(detections.size(), limit));
      return detections;
    }
    detections = suppress(detections, options_.overlap, limit);
    for (Detection& detection : detections) detection.box &= image;
    return detections;
  }

  engine::Workspace workspace_;
  DetectorOptions options_;
  cv::Rect2f object_;
  bool colour_;
  FrameQueue<ScanPlan> queue_;
  FrameUploader uploader_;
  HogScanner scanner_;
};

Detector::Detector(const Context& context, const HogModel& model, const DetectorOptions& options) {
  model.check();
  requireRange("the overlap", options.overlap, 0, 1);
  requireAtLeast("the most detections", options.maxDetections.value_or(1), 1);
  const Scope scope(deviceOf(context));
  impl_ = std::make_unique<Impl>(context, model, options);
}

Detector::Detector(Detector&&) noexcept = default;
Detector& Detector::operator=(Detector&&) noexcept = default;
Detector::~Detector() = default;

std::vector<Detection> Detector::detect(const cv::Mat& image) {
  const Scope scope(impl_->workspace().device());
  impl_->queue().requireEmpty("detect");
  impl_->submit(image);
  return impl_->collect();
}

std::vector<Detection> Detector::detect(const TextureView& texture) {
  const Scope scope(impl_->workspace().device());
  impl_->queue().requireEmpty("detect");
  impl_->submit(texture);
  return impl_->collect();
}

void Detector::submit(const cv::Mat& image) { impl_->submit(image); }
void Detector::submit(const TextureView& texture) { impl_->submit(texture); }
std::vector<Detection> Detector::collect() { return impl_->collect(); }
int Detector::inFlight() const { return impl_->queue().size(); }
void Detector::setThreshold(float threshold) { impl_->setThreshold(threshold); }
Executor Detector::executor() const { return impl_->workspace().executor(); }
const std::vector<PassTime>& Detector::passTimes() const { return impl_->queue().passTimes(); }
std::vector<std::string> Detector::textureNames() const { return impl_->workspace().textureNames(); }
TextureView Detector::texture(std::string_view name) const { return impl_->workspace().texture(name).view(); }

}  // namespace fragsight
