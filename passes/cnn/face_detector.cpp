#include <fragsight/face_detector.hpp>

#include <cmath>
#include <limits>
#include <queue>

#include "passes/cnn/grouping.hpp"
#include "passes/cnn/scanner.hpp"
#include "passes/cnn/spec.hpp"

namespace fragsight {
namespace {

std::vector<Face> facesIn(const NetworkScanner::Scan& scan, const FaceNetwork& network, const Grouping& grouping) {
  const cv::Rect2f image({}, cv::Size2f(scan.frame));
  std::vector<Face> windows;
  for (const ListedWindow& window : scan.windows) {
    const Face face = faceIn(window, network, scan.frame);
    if (image.contains((face.box.tl() + face.box.br()) / 2)) windows.push_back(face);
  }
  std::vector<Face> faces = groupWindows(std::move(windows), grouping);
  for (Face& face : faces) face.box &= image;
  return faces;
}

class FacePipeline : public Pipeline {
 public:
  FacePipeline(const Spec& spec, const Context& context, Settings settings)
      : Pipeline(spec, context, std::move(settings)),
        options_(own<FaceSettings>()),
        network_(networkOf(options_.model.value())),
        scanner_(workspace(), network_, options_, {network_, options_}, kMinLogit) {
    // A finer stride or step gives a face more windows, and must not change its score.
    const WindowRange& range = scanner_.range();
    const double density =
        std::pow(network_.widestStride() / range.stride, 2) * std::log(network_.scaleStep) / std::log(range.step);
    grouping_.halfEvidence = static_cast<float>(network_.halfEvidence * density);
    grouping_.limit = options_.maxFaces.value_or(std::numeric_limits<int>::max());
  }

  [[nodiscard]] Frame prepare(const Frame& frame) const override { return preparedAsGrey(frame); }
  [[nodiscard]] bool needsColour() const override { return false; }
  [[nodiscard]] bool takesPlanesOnDevice() const override { return usesCuda(); }
  [[nodiscard]] bool usesCuda() const override { return scanner_.usesCuda(); }

  [[nodiscard]] SearchFloor searchFloor() const override {
    const WindowRange& range = scanner_.range();
    const int side = cvRound(range.smallestSide * range.firstScale);
    return {range.firstScale * network_.faceSize / std::sqrt(network_.scaleStep), {side, side}};
  }

 private:
  void start(const Frame& frame) override {
    scanner_.submit(frame);
    thresholdsInFlight_.push(options_.threshold.value_or(network_.threshold));
  }

  bool finished() override { return scanner_.ready(); }

  Result finish() override {
    grouping_.threshold = thresholdsInFlight_.front();
    thresholdsInFlight_.pop();
    NetworkScanner::Scan scan = scanner_.collect();
    setPassTimes(std::move(scan.times));
    // Long lists would pile up while they wait for another thread.
    constexpr std::size_t kMaxWaiting = 10'000;
    if (scan.windows.size() > kMaxWaiting) return Result(facesIn(scan, network_, grouping_));
    return Result::deferred([scan = std::move(scan), model = options_.model.value(), grouping = grouping_] {
      return facesIn(scan, networkOf(model), grouping);
    });
  }

  void renderTextures() override { scanner_.renderTextures(); }

  const FaceSettings& options_;
  const FaceNetwork& network_;
  NetworkScanner scanner_;
  Grouping grouping_{};
  std::queue<float> thresholdsInFlight_;
};

}  // namespace

std::unique_ptr<Pipeline> makeFacePipeline(const Spec& spec, const Context& context, Settings settings) {
  return std::make_unique<FacePipeline>(spec, context, std::move(settings));
}

FaceDetector::FaceDetector(const Context& context, const FaceModel& model, const FaceOptions& options)
    : PipelineBase(makePipeline(facesSpec(), context, FaceSettings{options, model})) {}

std::vector<Face> FaceDetector::detect(const cv::Mat& image) { return detect(exclusiveFrame(image)); }
std::vector<Face> FaceDetector::detect(const TextureView& texture) { return detect(Frame(texture)); }
std::vector<Face> FaceDetector::detect(const Frame& frame) { return pipeline().run(frame).items<Face>(); }
std::vector<Face> FaceDetector::collect() { return pipeline().collect().items<Face>(); }
void FaceDetector::setThreshold(float threshold) { pipeline().set("threshold", threshold); }

}  // namespace fragsight
