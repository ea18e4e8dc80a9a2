#include <fragsight/detector.hpp>

#include <limits>

#include "passes/common/suppression.hpp"
#include "passes/core/frame_queue.hpp"
#include "passes/hog/scanner.hpp"
#include "passes/hog/spec.hpp"

namespace fragsight {

namespace {

class HogPipeline : public Pipeline {
 public:
  HogPipeline(const Spec& spec, const Context& context, Settings settings)
      : Pipeline(spec, context, std::move(settings)),
        options_(own<HogSettings>()),
        model_(*options_.model),
        queue_(workspace(), depth()),
        uploader_(workspace(), depth()),
        scanner_(workspace(), model_, ScanRange(model_, options_), options_.suppress) {}

  [[nodiscard]] Frame prepare(const Frame& frame) const override {
    return model_.geometry.colour ? frame : preparedAsGrey(frame);
  }
  [[nodiscard]] bool needsColour() const override { return model_.geometry.colour; }

  [[nodiscard]] std::vector<ObjectClass> classes() const override {
    return model_.className.empty() ? Pipeline::classes() : std::vector<ObjectClass>{{0, model_.className}};
  }

  [[nodiscard]] SearchFloor searchFloor() const override {
    const double scale = ScanRange(model_, options_).firstScale;
    const cv::Size2d window = cv::Size2d(model_.geometry.window) * std::min(scale, 1.0);
    const cv::Size2d object = cv::Size2d(model_.object.size()) * scale;
    return {object.height, cv::Size2d(std::max(window.width, object.width), std::max(window.height, object.height))};
  }

 private:
  void start(const Frame& frame) override {
    queue_.push([&](auto& slot) {
      slot.plan = scanner_.prepare(frame.size());
      scanner_.scan(uploader_.textureOf(frame, model_.geometry.colour), options_.threshold.value_or(model_.threshold),
                    slot.list);
    });
  }

  bool finished() override { return queue_.oldest().list.ready(); }

  Result finish() override {
    auto& [list, plan] = queue_.pop();
    setPassTimes(queue_.passTimes());
    return Result(toDetections(readRanked(list), *plan));
  }

  [[nodiscard]] std::vector<Detection> toDetections(const std::vector<ScoredWindow>& ranked,
                                                    const ScanPlan& plan) const {
    const cv::Rect2f image({}, cv::Size2f(plan.frame()));
    const std::size_t limit = options_.maxDetections.value_or(std::numeric_limits<int>::max());
    std::vector<Detection> detections;
    detections.reserve(ranked.size());
    for (const auto& [window, score] : ranked) {
      const cv::Rect2f box = plan.toFrame(window, model_.object);
      if (!options_.suppress || !(box & image).empty()) detections.push_back({box, score});
    }
    if (!options_.suppress) {
      detections.resize(std::min(detections.size(), limit));
      return detections;
    }
    detections = nonMaxSuppression(detections, options_.overlap, limit);
    for (Detection& detection : detections) detection.box &= image;
    return detections;
  }

  const HogSettings& options_;
  const HogModel& model_;
  FrameQueue<ScanPlan> queue_;
  FrameUploader uploader_;
  HogScanner scanner_;
};

}  // namespace

std::unique_ptr<Pipeline> makeHogPipeline(const Spec& spec, const Context& context, Settings settings) {
  std::any_cast<const HogSettings&>(settings).model.value().check();
  return std::make_unique<HogPipeline>(spec, context, std::move(settings));
}

Detector::Detector(const Context& context, const HogModel& model, const DetectorOptions& options)
    : PipelineBase(makePipeline(detectSpec(), context, HogSettings{options, model})) {}

std::vector<Detection> Detector::detect(const cv::Mat& image) { return detect(exclusiveFrame(image)); }
std::vector<Detection> Detector::detect(const TextureView& texture) { return detect(Frame(texture)); }
std::vector<Detection> Detector::detect(const Frame& frame) { return pipeline().run(frame).items<Detection>(); }
std::vector<Detection> Detector::collect() { return pipeline().collect().items<Detection>(); }
void Detector::setThreshold(float threshold) { pipeline().set("threshold", threshold); }

}  // namespace fragsight
