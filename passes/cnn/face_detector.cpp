#include <fragsight/face_detector.hpp>

#include <cmath>
#include <limits>
#include <queue>

#include "passes/cnn/grouping.hpp"
#include "passes/cnn/scanner.hpp"

namespace fragsight {

using Scope = engine::Device::Scope;

class FaceDetector::Impl {
 public:
  Impl(const Context& context, FaceModel model, const FaceOptions& options)
      : workspace_(context, {.executor = options.executor, .timePasses = options.timePasses}),
        model_(std::move(model)),
        scanner_(workspace_, networkOf(model_), options, {networkOf(model_), options}, kLeastLogit) {
    // A finer stride or step gives a face more windows, and must not change its score.
    const FaceNetwork& network = networkOf(model_);
    const WindowRange& range = scanner_.range();
    const double density =
        std::pow(network.widestStride() / range.stride, 2) * std::log(network.scaleStep) / std::log(range.step);
    grouping_.halfEvidence = static_cast<float>(network.halfEvidence * density);
    grouping_.limit = options.maxFaces.value_or(std::numeric_limits<int>::max());
    setThreshold(options.threshold.value_or(network.threshold));
  }

  template <typename Input>
  void submit(const Input& input) {
    const Scope scope(workspace_.device());
    scanner_.submit(input);
    thresholdsInFlight_.push(threshold_);
  }

  std::vector<Face> collect() {
    const Scope scope(workspace_.device());
    if (!thresholdsInFlight_.empty()) {
      grouping_.threshold = thresholdsInFlight_.front();
      thresholdsInFlight_.pop();
    }
    const NetworkScanner::Scan scan = scanner_.collect();
    const cv::Rect2f image({}, cv::Size2f(scan.frame));
    std::vector<Face> windows;
    for (const ListedWindow& window : scan.windows) {
      const Face face = faceIn(window, networkOf(model_), scan.frame);
      if (image.contains((face.box.tl() + face.box.br()) / 2)) windows.push_back(face);
    }
    std::vector<Face> faces = groupWindows(std::move(windows), grouping_);
    for (Face& face : faces) face.box &= image;
    return faces;
  }

  template <typename Input>
  std::vector<Face> detect(const Input& input) {
    const Scope scope(workspace_.device());
    scanner_.queue().requireEmpty("detect");
    submit(input);
    return collect();
  }

  void setThreshold(float threshold) {
    requireRange("the threshold", threshold, 0, 1);
    threshold_ = threshold;
  }

  const engine::Workspace& textures() {
    scanner_.renderTextures();
    return workspace_;
  }

  [[nodiscard]] const engine::Workspace& workspace() const { return workspace_; }
  [[nodiscard]] const NetworkScanner& scanner() const { return scanner_; }

 private:
  engine::Workspace workspace_;
  FaceModel model_;
  NetworkScanner scanner_;
  Grouping grouping_{};
  float threshold_ = 0;
  std::queue<float> thresholdsInFlight_;
};

FaceDetector::FaceDetector(const Context& context, const FaceModel& model, const FaceOptions& options) {
  requireAtLeast("the most faces", options.maxFaces.value_or(1), 1);
  const Scope scope(deviceOf(context));
  impl_ = std::make_unique<Impl>(context, model, options);
}

FaceDetector::FaceDetector(FaceDetector&&) noexcept = default;
FaceDetector& FaceDetector::operator=(FaceDetector&&) noexcept = default;
FaceDetector::~FaceDetector() = default;

std::vector<Face> FaceDetector::detect(const cv::Mat& image) { return impl_->detect(image); }
std::vector<Face> FaceDetector::detect(const TextureView& texture) { return impl_->detect(texture); }
void FaceDetector::submit(const cv::Mat& image) { impl_->submit(image); }
void FaceDetector::submit(const TextureView& texture) { impl_->submit(texture); }
std::vector<Face> FaceDetector::collect() { return impl_->collect(); }
int FaceDetector::inFlight() const { return impl_->scanner().queue().size(); }
void FaceDetector::setThreshold(float threshold) { impl_->setThreshold(threshold); }
Executor FaceDetector::executor() const { return impl_->workspace().executor(); }
bool FaceDetector::usesCuda() const { return impl_->scanner().usesCuda(); }
const std::vector<PassTime>& FaceDetector::passTimes() const { return impl_->scanner().passTimes(); }
std::vector<std::string> FaceDetector::textureNames() const { return impl_->textures().textureNames(); }
TextureView FaceDetector::texture(std::string_view name) const { return impl_->textures().texture(name).view(); }

}  // namespace fragsight
