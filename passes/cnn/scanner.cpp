#include "passes/cnn/scanner.hpp"

#include "engine/cuda_status.hpp"

namespace fragsight {

NetworkScanner::NetworkScanner(engine::Workspace& workspace, const FaceNetwork& network, const FaceOptions& options,
                               const WindowRange& range, float floor)
    : range_(range),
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

void NetworkScanner::prepare(cv::Size frame) {
  if (plan_ && plan_->frame() == frame) return;
  plan_.reset();  // Should the rest throw, the tables match no size.
  auto plan = std::make_shared<const WindowPlan>(frame, range_);
  pyramid_.plan(frame, plan->sheets());
  plan_ = std::move(plan);
}

void NetworkScanner::start(const Frame& frame, Queue::Slot& slot) {
  slot.plan = plan_;
  if (!plan_->sheets().empty()) pyramid_.load(frame);
  slot.list->start(pyramid_, plan_, floor_);
}

void NetworkScanner::submit(const cv::Mat& image) {
  checkImage(image);
  queue_.push([&](Queue::Slot& slot) {
    prepare(image.size());
    start(uploader_.upload(image, false), slot);
  });
}

void NetworkScanner::submit(const TextureView& texture) {
  const Frame frame = frameOf(texture);
  queue_.push([&](Queue::Slot& slot) {
    prepare(frame.size);
    start(frame, slot);
  });
}

NetworkScanner::Scan NetworkScanner::collect() {
  auto& [job, plan] = queue_.pop();
  Scan scan{plan->frame(), listedWindows(job->finish(), *plan)};
  passTimes_ = queue_.passTimes();
  for (PassTime& time : job->ownTimes()) passTimes_.push_back(std::move(time));
  return scan;
}

}  // namespace fragsight
