#include <fragsight/detector.hpp>

#include <limits>

#include "engine/fail.hpp"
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
        uploader_(workspace_, options.framesInFlight),
        scanner_(workspace_, model, ScanRange(model, options), options.suppress) {
    setThreshold(options.threshold.value_or(model.threshold));
    for (int i = 0; i < options.framesInFlight; ++i) slots_.push_back({engine::AppendList(workspace_.device()), {}});
  }

  void submit(const cv::Mat& image) {
    checkImage(image);
    const Scope scope(workspace_.device());
    begin(image.size());
    scan(uploader_.upload(image, colour_));
  }

  void submit(const TextureView& texture) {
    const Scope scope(workspace_.device());
    const Frame frame = frameOf(texture);
    begin(frame.size);
    scan(frame);
  }

  std::vector<Detection> collect() {
    if (inFlight_ == 0) fail(ErrorKind::Argument, "no frame is in flight; submit one before collecting");
    const Scope scope(workspace_.device());
    Slot& slot = slots_[oldest_];
    oldest_ = (oldest_ + 1) % slots_.size();
    --inFlight_;
    passTimes_ = workspace_.timer().collect();
    return toDetections(readRanked(slot.list), *slot.plan);
  }

  void requireIdle() const {
    if (inFlight_ > 0) fail(ErrorKind::Argument, "frames are in flight; collect them before calling detect");
  }

  void setThreshold(float threshold) {
    requireRange("the threshold", threshold, -1e30, 1e30);
    options_.threshold = threshold;
  }

  [[nodiscard]] int inFlight() const { return inFlight_; }
  [[nodiscard]] const engine::Workspace& workspace() const { return workspace_; }
  [[nodiscard]] const std::vector<PassTime>& passTimes() const { return passTimes_; }

 private:
  struct Slot {
    engine::AppendList list;
    std::shared_ptr<const ScanPlan> plan;
  };

  Slot& nextSlot() { return slots_[(oldest_ + inFlight_) % slots_.size()]; }

  void begin(cv::Size frame) {
    if (inFlight_ == std::ssize(slots_)) {
      fail(ErrorKind::Argument, "{} frames are in flight already; collect one, or raise framesInFlight", inFlight_);
    }
    nextSlot().plan = scanner_.prepare(frame);
    workspace_.timer().beginFrame();
  }

  void scan(const Frame& frame) {
    scanner_.scan(frame, *options_.threshold, nextSlot().list);
    workspace_.timer().endFrame();
    ++inFlight_;
  }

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
  FrameUploader uploader_;
  HogScanner scanner_;
  std::vector<Slot> slots_;
  std::size_t oldest_ = 0;
  int inFlight_ = 0;
  std::vector<PassTime> passTimes_;
};

Detector::Detector(const Context& context, const HogModel& model, const DetectorOptions& options) {
  model.check();
  requireRange("the overlap", options.overlap, 0, 1);
  requireRange("the number of frames in flight", options.framesInFlight, 1, 64);
  requireAtLeast("the most detections", options.maxDetections.value_or(1), 1);
  const Scope scope(context.device());
  impl_ = std::make_unique<Impl>(context, model, options);
}

Detector::Detector(Detector&&) noexcept = default;
Detector& Detector::operator=(Detector&&) noexcept = default;
Detector::~Detector() = default;

std::vector<Detection> Detector::detect(const cv::Mat& image) {
  const Scope scope(impl_->workspace().device());
  impl_->requireIdle();
  impl_->submit(image);
  return impl_->collect();
}

std::vector<Detection> Detector::detect(const TextureView& texture) {
  const Scope scope(impl_->workspace().device());
  impl_->requireIdle();
  impl_->submit(texture);
  return impl_->collect();
}

void Detector::submit(const cv::Mat& image) { impl_->submit(image); }
void Detector::submit(const TextureView& texture) { impl_->submit(texture); }
std::vector<Detection> Detector::collect() { return impl_->collect(); }
int Detector::inFlight() const { return impl_->inFlight(); }
void Detector::setThreshold(float threshold) { impl_->setThreshold(threshold); }
Executor Detector::executor() const { return impl_->workspace().executor(); }
const std::vector<PassTime>& Detector::passTimes() const { return impl_->passTimes(); }
std::vector<std::string> Detector::textureNames() const { return impl_->workspace().textureNames(); }
TextureView Detector::texture(std::string_view name) const { return impl_->workspace().texture(name).view(); }

}  // namespace fragsight
