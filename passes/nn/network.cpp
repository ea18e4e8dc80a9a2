#include <fragsight/network.hpp>

#include "engine/fail.hpp"
#include "passes/core/frame_queue.hpp"
#include "passes/nn/inference.hpp"

namespace fragsight {

class Network::Impl {
 public:
  Impl(const Context& context, const NetworkModel& model, const NetworkOptions& options)
      : workspace(context, {.executor = options.executor, .timePasses = options.timePasses}),
        depth(options.framesInFlight),
        inference(workspace, model, options),
        uploader(workspace, depth),
        queue(workspace, depth, [] { return nn::Download(); }) {}

  void start(const Input& input, nn::Download* download) {
    if (const auto* tensors = std::get_if<std::span<const Tensor>>(&input.contents()))
      return inference.run(*tensors, download);
    std::vector<nn::PictureSource::Region> regions;
    TextureView texture;
    if (const auto* given = std::get_if<Regions>(&input.contents())) {
      checkTexture(given->texture);
      texture = uploader.textureOf(given->texture).texture;
      for (const cv::Rect2f& area : given->regions) regions.push_back({texture.size, area});
    } else {
      const auto images = std::get<std::span<const cv::Mat>>(input.contents());
      for (const cv::Mat& image : images) checkImage(image);
      checkPixelLimit(workspace.device(), images);
      for (int first = 0; const cv::Mat& image : images)
        regions.push_back(
            {image.size(), {{}, cv::Size2f(image.size())}, std::exchange(first, first + image.size().area())});
      if (!images.empty()) texture = uploader.upload(images, true);
    }
    if (regions.empty()) fail(ErrorKind::Argument, "the batch is empty; give at least one picture or region");
    inference.run(texture, regions, inference.sizeFor(regions[0].area.size()), download);
  }

  engine::Workspace workspace;
  int depth;
  int inFlight = 0;
  nn::Inference inference;
  FrameUploader uploader;
  FrameQueue<void, nn::Download> queue;
};

Network::Network(const Context& context, const NetworkModel& model, const NetworkOptions& options) {
  requireRange("the number of frames in flight", options.framesInFlight, 1, 64);
  const Context::Scope scope(context);
  impl_ = std::make_unique<Impl>(context, model, options);
}

Network::Network(Network&& other) noexcept = default;
Network& Network::operator=(Network&& other) noexcept = default;
Network::~Network() = default;

std::vector<Tensor> Network::run(const Input& input) {
  const engine::Device::Scope scope(impl_->workspace.device());
  if (inFlight() > 0) fail(ErrorKind::Argument, "frames are in flight; collect them before calling run");
  submit(input);
  return collect();
}

void Network::render(const Input& input) {
  const engine::Device::Scope scope(impl_->workspace.device());
  impl_->workspace.timer().beginFrame();
  impl_->start(input, nullptr);
}

void Network::submit(const Input& input) {
  const engine::Device::Scope scope(impl_->workspace.device());
  if (inFlight() == impl_->depth) {
    fail(ErrorKind::Argument, "the most frames allowed, {}, are in flight already; collect one, or allow more",
         impl_->depth);
  }
  impl_->queue.push([&](auto& slot) { impl_->start(input, &slot.list); });
  ++impl_->inFlight;
}

bool Network::ready() {
  const engine::Device::Scope scope(impl_->workspace.device());
  return inFlight() > 0 && impl_->queue.oldest().list.ready();
}

std::vector<Tensor> Network::collect() {
  const engine::Device::Scope scope(impl_->workspace.device());
  if (inFlight() == 0) fail(ErrorKind::Argument, "no frame is in flight; submit one before collecting");
  --impl_->inFlight;
  return impl_->queue.pop().list.finish();
}

int Network::inFlight() const { return impl_->inFlight; }
std::vector<std::string> Network::textureNames() const { return impl_->inference.tensorNames(); }

TextureView Network::texture(std::string_view name) {
  const engine::Device::Scope scope(impl_->workspace.device());
  return impl_->inference.texture(name).view();
}

Tensor Network::tensor(std::string_view name) {
  const engine::Device::Scope scope(impl_->workspace.device());
  return impl_->inference.tensor(name);
}

Executor Network::executor() const { return impl_->workspace.executor(); }
const std::vector<PassTime>& Network::passTimes() const { return impl_->queue.passTimes(); }

}  // namespace fragsight
