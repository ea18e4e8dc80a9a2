#include <fragsight/scene_classifier.hpp>

#include <algorithm>
#include <opencv2/imgproc.hpp>

#include "engine/cuda_status.hpp"
#include "passes/common/frame.hpp"
#include "passes/common/host_timer.hpp"
#include "passes/scenes/describer.hpp"
#include "passes/scenes/word_vectors.hpp"

namespace fragsight {

using Scope = engine::Device::Scope;

class SceneClassifier::Impl {
 public:
  Impl(const Context& context, SceneModel model, const SceneOptions& options)
      : workspace_(context, {.executor = options.executor, .timePasses = options.timePasses}),
        model_(std::move(model)),
        describer_(workspace_, parametersOf(model_).features.descriptor,
                   engine::resolveCuda(deviceOf(context), options.cuda)),
        search_(makeWordSearch(deviceOf(context), {options.cuda})),
        counter_(*search_, parametersOf(model_).features, parametersOf(model_).words),
        timer_(options.timePasses) {}

  std::vector<Scene> classify(std::span<const cv::Mat> images) {
    std::ranges::for_each(images, checkImage);
    const Scope scope(workspace_.device());
    std::vector<Scene> scenes;
    while (scenes.size() < images.size()) {
      const auto rest = images.subspan(scenes.size());
      for (const WordVector& vector :
           vectorsOf(rest.first(std::min<std::size_t>(rest.size(), SceneDescriber::kBatch)))) {
        std::vector<float> scores = scoresOf(vector, parametersOf(model_));
        const auto best = std::ranges::max_element(scores) - scores.begin();
        scenes.push_back({model_.categories()[best], std::move(scores)});
      }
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

  [[nodiscard]] const engine::Workspace& workspace() const { return workspace_; }
  [[nodiscard]] bool usesCuda() const { return search_->usesCuda(); }
  [[nodiscard]] const std::vector<PassTime>& passTimes() const { return passTimes_; }

 private:
  std::vector<WordVector> vectorsOf(std::span<const cv::Mat> batch) {
    workspace_.timer().beginFrame();
    descriptors_.create(static_cast<int>(batch.size()), kDescriptorBytes, CV_8U);
    describer_.start(batch);
    timer_.time("descriptors", [&] { describer_.finish(descriptors_); });
    std::vector<WordVector> vectors = timer_.time("words", [&] { return counter_.count(descriptors_); });
    workspace_.timer().endFrame();
    passTimes_ = workspace_.timer().collect();
    for (PassTime& time : timer_.collect()) passTimes_.push_back(std::move(time));
    return vectors;
  }

  engine::Workspace workspace_;
  SceneModel model_;
  SceneDescriber describer_;
  std::unique_ptr<WordSearch> search_;
  WordCounter counter_;
  HostTimer timer_;
  cv::Mat descriptors_;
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
Executor SceneClassifier::executor() const { return impl_->workspace().executor(); }
bool SceneClassifier::usesCuda() const { return impl_->usesCuda(); }
const std::vector<PassTime>& SceneClassifier::passTimes() const { return impl_->passTimes(); }
std::vector<std::string> SceneClassifier::textureNames() const { return impl_->workspace().textureNames(); }
TextureView SceneClassifier::texture(std::string_view name) const { return impl_->workspace().texture(name).view(); }

}  // namespace fragsight
