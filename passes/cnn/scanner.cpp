#include "passes/cnn/scanner.hpp"

#include "engine/cuda_status.hpp"

namespace fragsight {

NetworkScanner::NetworkScanner(engine::Workspace& workspace, const FaceNetwork& network, const FaceOptions& options,
                               const WindowRange& range, float floor)
    : device_(&workspace.device()),
      range_(range),
      floor_(floor),
      cudaDevice_(engine::resolveCuda(workspace.device(), options.cuda)),
      pyramid_(workspace, {.grain = {range_.grain, range_.grain}, .border = Border::Replicate, .antialias = true}),
      network_([&] {
        std::vector<DenseLayer> layers = denseLayers(network, range_.stride);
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

void NetworkScanner::load(const Frame& frame) {
  if (pyramidSize_ != frame.size) {
    pyramidSize_ = {};  // Should planning throw, the tables match no size.
    pyramid_.plan(frame.size, plan_->sheets());
    pyramidSize_ = frame.size;
  }
  if (!plan_->sheets().empty()) pyramid_.load(frame);
}

void NetworkScanner::submit(const cv::Mat& image) {
  checkImage(image);
  queue_.push([&](Queue::Slot& slot) {
    slot.plan = prepare(image.size());
    unrendered_ = slot.list->startWithoutGl(image, plan_, floor_);
    if (!unrendered_.empty()) return;
    load(uploader_.upload(image, false));
    slot.list->start(pyramid_, plan_, floor_);
  });
}

void NetworkScanner::submit(const TextureView& texture) {
  const Frame frame = frameOf(texture);
  queue_.push([&](Queue::Slot& slot) {
    slot.plan = prepare(frame.size);
    load(frame);
    slot.list->start(pyramid_, plan_, floor_);
  });
}

void NetworkScanner::renderTextures() {
  if (unrendered_.empty()) return;
  const engine::Device::Scope scope(*device_);
  load(uploader_.upload(unrendered_, false));
  if (!plan_->sheets().empty()) pyramid_.render(static_cast<int>(plan_->sheets().size()) - 1);
  unrendered_.release();
}

NetworkScanner::Scan NetworkScanner::collect() {
  auto& [job, plan] = queue_.pop();
  Scan scan{plan->frame(), listedWindows(job->finish(), *plan)};
  passTimes_ = queue_.passTimes();
  for (PassTime& time : job->ownTimes()) passTimes_.push_back(std::move(time));
  return scan;
}

}  // namespace fragsight
