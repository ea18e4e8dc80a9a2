#include <deque>

#include "engine/cuda/interop.hpp"
#include "passes/core/yuv_converter.hpp"

namespace fragsight {
namespace {

class CudaPlaneImporter : public PlaneImporter {
 public:
  CudaPlaneImporter(Context context, int index)
      : context_(std::move(context)), index_(index), stream_(deviceOf(context_)), copied_(deviceOf(context_), false) {}

  ~CudaPlaneImporter() override { cudaStreamSynchronize(stream_.get()); }

  void import(std::span<const Frame> frames, bool colour) override {
    const engine::CudaScope scope(index_);
    copied_.wait();
    sources_.clear();
    std::vector<const engine::CudaRegistration*> targets;
    std::vector<cv::Size> sizes;
    for (const Frame& frame : frames) {
      FrameData& data = dataOf(frame);
      const Slot& slot = freeSlot(sizes.emplace_back(colour ? data.yuv->storedSize() : data.yuv->evenSize()));
      data.uploads.push_back({context_, slot.texture});
      targets.push_back(&slot.registration);
      sources_.push_back(data.yuv->onDevice);
    }
    const engine::CudaMapping mapping(stream_, targets);
    for (std::size_t i = 0; i < frames.size(); ++i) {
      const auto [width, height] = sizes[i];
      engine::checkCuda(cudaMemcpy2DToArrayAsync(mapping.texture(i), 0, 0, sources_[i].get(), width, width, height,
                                                 cudaMemcpyDeviceToDevice, stream_.get()),
                        "copying a decoded frame to GL");
    }
    copied_.record(stream_);
  }

 private:
  struct Slot {
    std::shared_ptr<engine::Texture> texture;
    engine::CudaRegistration registration{};
  };

  /// A slot is free once no frame holds its texture.
  const Slot& freeSlot(cv::Size size) {
    auto slot = std::ranges::find_if(slots_, [](const Slot& one) { return one.texture.use_count() == 1; });
    if (slot == slots_.end())
      slot = slots_.insert(slots_.end(), Slot{std::make_shared<engine::Texture>(deviceOf(context_))});
    // It only grows, since registering is slow and streams of several sizes may take turns.
    const cv::Size held = slot->texture->size();
    if (size.width > held.width || size.height > held.height || slot->registration.get() == nullptr) {
      slot->registration = {};
      slot->texture->reshape({Format::R8, {std::max(size.width, held.width), std::max(size.height, held.height)}});
      slot->registration = engine::CudaRegistration(deviceOf(context_), *slot->texture);
    }
    return *slot;
  }

  Context context_;
  int index_;
  engine::CudaStream stream_;
  engine::CudaEvent copied_;
  std::deque<Slot> slots_;
  std::vector<std::shared_ptr<const std::uint8_t>> sources_;  ///< The decoder must not reuse these while they are read.
};

}  // namespace

std::unique_ptr<PlaneImporter> makePlaneImporter(const Context& context, int cudaDevice) {
  const engine::CudaScope scope(cudaDevice);
  return std::make_unique<CudaPlaneImporter>(context, cudaDevice);
}

}  // namespace fragsight
