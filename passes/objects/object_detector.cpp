#include <fragsight/object_detector.hpp>

#include "engine/arithmetic.hpp"
#include "engine/fail.hpp"
#include "passes/core/skeleton.hpp"
#include "passes/objects/description.hpp"
#include "passes/objects/merge.hpp"

namespace fragsight {
namespace {

void decodeYolo(nn::BatchOutputs& outputs, const DetectorDesign& design, float threshold) {
  const bool byFields = design.layout == BoxLayout::Yolov8;
  const bool inCells = design.layout == BoxLayout::Yolox;
  const nn::Shape shape = outputs.shapeOf(0);
  const int rows = shape[byFields ? 1 : 0];
  engine::Defines defines;
  defines.set("CLASSES", static_cast<int>(design.names.size()))
      .set("KEYPOINTS", design.keypoints)
      .set("KEYPOINT_NUMBERS", std::max(design.keypointNumbers, 2))
      .flag("BY_FIELDS", byFields)
      .flag("IN_CELLS", inCells);
  std::vector<engine::Argument> arguments{
      {"images", outputs.images}, {"rows", rows}, {"fields", shape[byFields ? 0 : 1]}, {"threshold", threshold}};
  if (inCells) arguments.emplace_back("inputSize", outputs.size);
  constexpr int kWidth = 512;
  outputs.expect(static_cast<std::size_t>(rows) * design.recordLength());
  outputs.list({"decode", "objects/yolo.glsl", {0}, defines}, {kWidth, divideUp(rows * outputs.images, kWidth)},
               arguments);
}

void decodeYuNet(nn::BatchOutputs& outputs, const DetectorDesign& design, float threshold) {
  std::size_t rows = 0;
  for (const int stride : DetectorDesign::kYuNetStrides) rows += (outputs.size / stride).area();
  outputs.expect(rows * design.recordLength());
  int firstRow = 0;
  for (int first = 0; const int stride : DetectorDesign::kYuNetStrides) {
    const cv::Size cells = outputs.size / stride;
    outputs.list({"decode", "objects/yunet.glsl", {first, first + 1, first + 2, first + 3}},
                 {cells.width, cells.height * outputs.images},
                 {{"cellRows", cells.height},
                  {"firstRow", firstRow},
                  {"stride", static_cast<float>(stride)},
                  {"threshold", threshold}});
    firstRow += cells.area();
    first += 4;
  }
}

class ObjectPipeline : public Pipeline {
 public:
  ObjectPipeline(const Spec& spec, const Context& context, Settings settings)
      : Pipeline(spec, context, std::move(settings)),
        options_(own<ObjectSettings>()),
        design_(options_.design),
        fixed_(std::make_shared<const ObjectOptions>(options_)),
        uploader_(workspace(), std::min(depth(), 4)),
        batcher_(workspace(), design_->model,
                 {.network = {.precision = options_.precision, .pixels = design_->pixels, .order = design_->order},
                  .batch = options_.batch,
                  .fill = design_->fill,
                  .antialias = design_->layout == BoxLayout::YuNet},
                 [this](nn::BatchOutputs& outputs) {
                   const auto decode = design_->layout == BoxLayout::YuNet ? decodeYuNet : decodeYolo;
                   decode(outputs, *design_, options_.threshold.value_or(design_->threshold));
                 }) {}

  void set(std::string_view name, double value) override {
    const engine::Device::Scope scope(workspace().device());
    batcher_.flush();  // The frames that wait were submitted under the old value.
    Pipeline::set(name, value);
  }

  [[nodiscard]] std::vector<ObjectClass> classes() const override { return design_->reported; }
  [[nodiscard]] bool outrunsDecoding() const override { return true; }
  [[nodiscard]] Names notes() const override { return design_->notes; }

  [[nodiscard]] std::vector<Column> namedColumns() const override {
    if (design_->keypoints != std::ssize(kLandmarkNames)) return {};
    return pointColumns("landmarks", kLandmarkNames, {"x", "y"});
  }

 private:
  struct InFlight {
    cv::Size size;
    std::vector<FrameView> views;
    std::shared_ptr<const nn::Batcher::Job> job;
  };

  void start(const Frame& frame) override {
    std::vector<FrameView> views = viewsOf(frame.size(), *design_, options_);
    std::vector<nn::Crop> crops(views.size());
    std::ranges::transform(views, crops.begin(), &FrameView::crop);
    frames_.push_back({frame.size(), std::move(views), batcher_.add(uploader_.textureOf(frame, true), crops)});
  }

  bool finished() override { return batcher_.ready(*frames_.front().job); }

  Result finish() override {
    InFlight frame = std::move(frames_.front());
    frames_.pop_front();
    batcher_.wait(*frame.job);
    setPassTimes(frame.job->times);
    return Result::deferred([frame = std::move(frame), design = design_, options = fixed_] {
      return mergeViews(frame.size, frame.views, frame.job->numbers, *design, *options);
    });
  }

  const ObjectSettings& options_;
  std::shared_ptr<const DetectorDesign> design_;
  std::shared_ptr<const ObjectOptions> fixed_;  ///< Results read it on other threads, and may outlive the pipeline.
  FrameUploader uploader_;
  nn::Batcher batcher_;
  std::deque<InFlight> frames_;
};

}  // namespace

std::unique_ptr<Pipeline> makeObjectPipeline(const Spec& spec, const Context& context, Settings settings) {
  auto& own = std::any_cast<ObjectSettings&>(settings);
  if (own.maxSize && own.minSize > own.maxSize)
    fail(ErrorKind::Argument, "the largest size, {:g}, is below the smallest, {:g}", *own.maxSize, *own.minSize);
  if (!own.design) own.design = recognise(own);
  return std::make_unique<ObjectPipeline>(spec, context, std::move(settings));
}

ObjectDetector::ObjectDetector(const Context& context, const NetworkModel& model, const ObjectOptions& options)
    : PipelineBase(makePipeline(objectsSpec(), context, ObjectSettings{options, model})) {}

std::vector<DetectedObject> ObjectDetector::detect(const cv::Mat& image) { return detect(exclusiveFrame(image)); }
std::vector<DetectedObject> ObjectDetector::detect(const TextureView& texture) { return detect(Frame(texture)); }
std::vector<DetectedObject> ObjectDetector::detect(const Frame& frame) {
  return pipeline().run(frame).items<DetectedObject>();
}
std::vector<DetectedObject> ObjectDetector::collect() { return pipeline().collect().items<DetectedObject>(); }
void ObjectDetector::setThreshold(float threshold) { pipeline().set("threshold", threshold); }

}  // namespace fragsight
