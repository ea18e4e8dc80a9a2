#include <fragsight/scene_classifier.hpp>

#include <algorithm>
#include <opencv2/imgproc.hpp>

#include "engine/cuda_status.hpp"
#include "passes/common/frame.hpp"
#include "passes/common/host_timer.hpp"
#include "passes/common/parallel.hpp"
#include "passes/scenes/describer.hpp"
#include "passes/scenes/word_vectors.hpp"

namespace fragsight {

using Scope = engine::Device::Scope;

class SceneClassifier::Impl {
 public:
  Impl(const Context& context, SceneModel model, const SceneOptions& options)
      : workspace_(context, {.executor = options.executor, .timePasses = options.timePasses}),
        model_(std::move(model)),
        describer_(makeSceneDescriber(workspace_, parametersOf(model_).features.descriptor,
                                      engine::resolveCuda(deviceOf(context), options.cuda))),
        search_(makeWordSearch(deviceOf(context), {options.cuda})),
        counter_(*search_, parametersOf(model_).features, parametersOf(model_).words),
        timer_(options.timePasses) {}

  std::vector<Scene> classify(std::span<const cv::Mat> images) {
    std::ranges::for_each(images, checkImage);
    const Scope scope(workspace_.device());
    std::vector<Scene> scenes(images.size());
    for (std::size_t first = 0; first < images.size(); first += SceneDescriber::kBatch) {
      const std::vector<WordVector> vectors =
          vectorsOf(images.subspan(first, std::min<std::size_t>(images.size() - first, SceneDescriber::kBatch)));
      inParallel(vectors.size(), [&](int i) {
        auto& [label, scores] = scenes[first + i];
        scores = scoresOf(vectors[i], parametersOf(model_));
        label = model_.categories()[std::ranges::max_element(scores) - scores.begin()];
      });
    }
    return scenes;
  }

  cv::Mat imageOf(const TextureView& texture) {
    const Scope scope(workspace_.device());
    engine::Readback readback(workspace_.device());
    readback.start(frameOf(texture).texture);
    const cv::Mat texels = readback.finish();
    cv::Mat image;
    texels.convertTo(image, CV_8U, texels.depth() == CV_32F ? 255 : 1);
    if (image.channels() > 1) cv::cvtColor(image, image, cv::COLOR_RGB2GRAY);
    if (texture.bottomUp) cv::flip(image, image, 0);
    return image;
  }

  const engine::Workspace& withTextures() {
    const Scope scope(workspace_.device());
    describer_->makeTextures();
    return workspace_;
  }

  [[nodiscard]] Executor executor() const { return workspace_.executor(); }
  [[nodiscard]] bool usesCuda() const { return search_->usesCuda(); }
  [[nodiscard]] const std::vector<PassTime>& passTimes() const { return passTimes_; }

 private:
  std::vector<WordVector> vectorsOf(std::span<const cv::Mat> batch) {
    workspace_.timer().beginFrame();
    const BatchDescriptors descriptors = timer_.time("descriptors", [&] { return describer_->describeInPlace(batch); });
    std::vector<WordVector> vectors = timer_.time("words", [&] { return counter_.count(descriptors); });
    workspace_.timer().endFrame();
    passTimes_ = workspace_.timer().collect();
    for (PassTime& time : timer_.collect()) passTimes_.push_back(std::move(time));
    return vectors;
  }

  engine::Workspace workspace_;
  SceneModel model_;
  std::unique_ptr<SceneDescriber> describer_;
  std::unique_ptr<WordSearch> search_;
  WordCounter counter_;
  HostTimer timer_;
  std::vector<PassTime> passTimes_;
};

SceneClassifier::SceneClassifier(const Context& context, const SceneModel& model, const SceneOptions& options) {
  const Scope scope(deviceOf(context));
  impl_ = std::make_unique<Impl>(context, model, options);
}

SceneClassifier::SceneClassifier(SceneClassifier&&) noexcept = default;
SceneClassifier& SceneClassifier::operator=(SceneClassifier&&) noexcept = default;
SceneClassifier::~SceneClassifier() = default;

Scene SceneClassifier::classify(const cv::Mat& image) { return impl_->classify({&image, 1}).front(); }
Scene SceneClassifier::classify(const TextureView& texture) { return classify(impl_->imageOf(texture)); }
std::vector<Scene> SceneClassifier::classifyAll(std::span<const cv::Mat> images) { return impl_->classify(images); }
Executor SceneClassifier::executor() const { return impl_->executor(); }
bool SceneClassifier::usesCuda() const { return impl_->usesCuda(); }
const std::vector<PassTime>& SceneClassifier::passTimes() const { return impl_->passTimes(); }
std::vector<std::string> SceneClassifier::textureNames() const { return impl_->withTextures().textureNames(); }
TextureView SceneClassifier::texture(std::string_view name) const { return impl_->withTextures().texture(name).view(); }

}  // namespace fragsight
