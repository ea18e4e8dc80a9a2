#include "passes/cnn/scanner.hpp"

#include "engine/cuda_status.hpp"
#include "passes/core/frame.hpp"

namespace fragsight {

NetworkScanner::NetworkScanner(engine::Workspace& workspace, const FaceNetwork& network, const FaceOptions& options,
                               const WindowRange& range, float floor)
    : device_(&workspace.device()),
      range_(range),
      floor_(floor),
      cudaDevice_(engine::resolveCuda(workspace.device(), options.cuda)),
      pyramid_(workspace,
               {.alignment = {range_.alignment, range_.alignment}, .border = Border::Replicate, .antialias = true}),
      network_([&] {
        std::vector<ConvLayer> layers = convLayers(network, range_.stride);
#if FRAGSIGHT_CUDA
        if (cudaDevice_) return makeCudaNetwork(workspace, layers, network.head, *cudaDevice_, options.timePasses);
#endif
        return makeShaderNetwork(workspace, std::move(layers), network.head);
      }()),
      queue_(workspace, options.framesInFlight, [this] { return network_->makeJob(); }),
      uploader_(workspace, options.framesInFlight) {
}

std::shared_ptr<const WindowPlan> NetworkScanner::prepare(cv::Size frame) {
  unrendered_.release();
  if (!plan_ || plan_->frame() != frame) plan_ = std::make_shared<const WindowPlan>(frame, range_);
  return plan_;
}

void NetworkScanner::load(const FrameTexture& frame) {
  if (pyramidSize_ != frame.size) {
    pyramidSize_ = {};  // Should planning throw, the tables match no size.
    pyramid_.plan(frame.size, plan_->pages());
    pyramidSize_ = frame.size;
  }
  if (!plan_->pages().empty()) pyramid_.load(frame);
}

void NetworkScanner::submit(const Frame& frame) {
  queue_.push([&](Queue::Slot& slot) {
    slot.plan = prepare(frame.size());
    // A shared frame goes through GL, where the other pipelines find it.
    const FrameData& data = dataOf(frame);
    if (data.yuv) return slot.list->startOnDevice(*data.yuv, plan_, floor_);
    if (data.use != FrameData::Use::Shared) unrendered_ = slot.list->startWithoutGl(data.image, plan_, floor_);
    if (!unrendered_.empty()) return;
    load(uploader_.textureOf(frame, false));
    slot.list->start(pyramid_, plan_, floor_);
  });
}

void NetworkScanner::renderTextures() {
  const engine::Device::Scope scope(*device_);
  network_->renderTextures();
  if (unrendered_.empty()) return;
  load(uploader_.upload(unrendered_, false));
  if (!plan_->pages().empty()) pyramid_.render(static_cast<int>(plan_->pages().size()) - 1);
  unrendered_.release();
}

NetworkScanner::Scan NetworkScanner::collect() {
  auto& [job, plan] = queue_.pop();
  Scan scan{plan->frame(), listedWindows(job->finish(), *plan), queue_.passTimes()};
  for (PassTime& time : job->ownTimes()) scan.times.push_back(std::move(time));
  return scan;
}

}  // namespace fragsight
