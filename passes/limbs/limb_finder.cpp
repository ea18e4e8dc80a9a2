#include <fragsight/limb_finder.hpp>

#include <utility>

#include "passes/common/frame_queue.hpp"
#include "passes/fft/square_sums.hpp"
#include "passes/limbs/feed.hpp"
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

  [[nodiscard]] cv::Mat prepare(const cv::Mat& image) const {
    checkImage(image);
    const CanvasImage planned = canvasImageFor(image.size(), options_);
    const bool allowed = static_cast<double>(image.total()) <= workspace_.device().maxPixels();
    return allowed && suitsSquareSums(planned) ? squareSumsOf(image, planned.reduction) : image;
  }

  void submitSums(const cv::Mat& sums) {
    const Scope scope(workspace_.device());
    const cv::Mat values = sums.reshape(1);
    queue_.push([&](auto& slot) {
      const auto copy = [](const cv::Mat& from, cv::Mat& to) { from.copyTo(to); };
      const TextureView frame = uploader_.upload({&values, 1}, Format::R16UI, copy);
      slot.plan = search_.run(frame, sums.channels(), {canvasImageOfSums(sums)}, options_.threshold, slot.list);
    });
  }

  std::shared_future<std::vector<Limb>> collectUnchosen() {
    const Scope scope(workspace_.device());
    auto& slot = queue_.pop();
    const auto entries = slot.list.read();
    auto choose = [candidates = std::vector(entries.begin(), entries.end()), plan = slot.plan, shapes = shapes_,
                   options = options_]() mutable {
      return std::move(selectLimbs(std::exchange(candidates, {}), *plan, shapes, options).front());
    };
    auto limbs = std::async(std::launch::deferred, std::move(choose)).share();
    // Long lists would pile up while they wait.
    constexpr std::size_t kMostWaiting = 100'000;
    if (entries.size() > kMostWaiting) limbs.wait();
    return limbs;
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

cv::Mat LimbFeed::prepare(const cv::Mat& image) const { return impl_->prepare(image); }

void LimbFeed::submit(const cv::Mat& prepared) const {
  if (prepared.depth() == CV_16U) return impl_->submitSums(prepared);
  impl_->submit(std::span(&prepared, 1));
}

std::shared_future<std::vector<Limb>> LimbFeed::collect() const { return impl_->collectUnchosen(); }

}  // namespace fragsight
