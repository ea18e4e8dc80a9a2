#include <fragsight/limb_finder.hpp>

#include "passes/common/frame_queue.hpp"
#include "passes/limbs/search.hpp"
#include "passes/limbs/selection.hpp"

namespace fragsight {

using Scope = engine::Device::Scope;

class LimbFinder::Impl {
 public:
  Impl(const Context& context, const LimbOptions& options)
      : workspace_(context, {.executor = options.executor, .timePasses = options.timePasses}),
        options_(options),
        shapes_(shapesFor(options)),
        queue_(workspace_, options.framesInFlight),
        uploader_(workspace_, options.framesInFlight),
        search_(workspace_, shapes_) {
    setThreshold(options.threshold);
  }

  void submit(std::span<const cv::Mat> images) {
    std::vector<CanvasImage> planned;
    for (const cv::Mat& image : images) {
      checkImage(image);
      planned.push_back(canvasImageFor(image.size(), options_));
    }
    const Scope scope(workspace_.device());
    queue_.push([&](auto& slot) {
      slot.plan = search_.run(uploader_.upload(images, true), std::move(planned), options_.threshold, slot.list);
    });
  }

  void submit(const TextureView& texture) {
    const Scope scope(workspace_.device());
    const CanvasImage planned = canvasImageFor(frameOf(texture).size, options_);
    queue_.push([&](auto& slot) { slot.plan = search_.run(texture, {planned}, options_.threshold, slot.list); });
  }

  std::vector<std::vector<Limb>> collect() {
    const Scope scope(workspace_.device());
    auto& [list, plan] = queue_.pop();
    return selectLimbs(list.read(), *plan, shapes_, options_);
  }

  template <typename Input>
  std::vector<std::vector<Limb>> find(const Input& input) {
    const Scope scope(workspace_.device());
    queue_.requireEmpty("find");
    submit(input);
    return collect();
  }

  void setThreshold(float threshold) {
    requireRange("the threshold", threshold, 0, 1);
    options_.threshold = threshold;
  }

  [[nodiscard]] const engine::Workspace& workspace() const { return workspace_; }
  [[nodiscard]] const FrameQueue<CanvasPlan>& queue() const { return queue_; }

 private:
  engine::Workspace workspace_;
  LimbOptions options_;
  std::vector<LimbShape> shapes_;
  FrameQueue<CanvasPlan> queue_;
  FrameUploader uploader_;
  LimbSearch search_;
};

LimbFinder::LimbFinder(const Context& context, const LimbOptions& options) {
  requireRange("the separation", options.separation, 0, 10);
  requireAtLeast("the most limbs", options.maxLimbs.value_or(1), 1);
  const Scope scope(deviceOf(context));
  impl_ = std::make_unique<Impl>(context, options);
}

LimbFinder::LimbFinder(LimbFinder&&) noexcept = default;
LimbFinder& LimbFinder::operator=(LimbFinder&&) noexcept = default;
LimbFinder::~LimbFinder() = default;

std::vector<Limb> LimbFinder::find(const cv::Mat& image) { return std::move(findAll({&image, 1}).front()); }
std::vector<Limb> LimbFinder::find(const TextureView& texture) { return std::move(impl_->find(texture).front()); }

std::vector<std::vector<Limb>> LimbFinder::findAll(std::span<const cv::Mat> images) {
  if (images.empty()) return {};
  return impl_->find(images);
}

void LimbFinder::submit(const cv::Mat& image) { impl_->submit(std::span(&image, 1)); }
void LimbFinder::submit(const TextureView& texture) { impl_->submit(texture); }
std::vector<Limb> LimbFinder::collect() { return std::move(impl_->collect().front()); }
int LimbFinder::inFlight() const { return impl_->queue().size(); }
void LimbFinder::setThreshold(float threshold) { impl_->setThreshold(threshold); }
Executor LimbFinder::executor() const { return impl_->workspace().executor(); }
const std::vector<PassTime>& LimbFinder::passTimes() const { return impl_->queue().passTimes(); }
std::vector<std::string> LimbFinder::textureNames() const { return impl_->workspace().textureNames(); }
TextureView LimbFinder::texture(std::string_view name) const { return impl_->workspace().texture(name).view(); }

}  // namespace fragsight
