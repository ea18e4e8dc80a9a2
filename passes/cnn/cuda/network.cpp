#include <algorithm>

#include "engine/cuda/append_list.hpp"
#include "engine/cuda/interop.hpp"
#include "engine/cuda/stream_timer.hpp"
#include "engine/fail.hpp"
#include "passes/cnn/conv_network.hpp"
#include "passes/cnn/cuda/layers.hpp"
#include "passes/pyramid/cuda/pyramid.hpp"

namespace fragsight {
namespace {

/// GL's alignment of a storage block is at most this.
constexpr std::size_t kAlignment = 256;

/// Where each page's pixels start in a frame's buffer, and then its size.
std::vector<std::size_t> offsetsOf(const WindowPlan& plan) {
  std::vector<std::size_t> offsets{0};
  for (const AtlasPage& page : plan.pages()) offsets.push_back(offsets.back() + roundUp(page.size.area(), kAlignment));
  return offsets;
}

class CudaNetwork : public ConvNetwork {
 public:
  CudaNetwork(engine::Device& device, const std::vector<ConvLayer>& layers, Head head, int index, bool timed)
      : device_(&device),
        index_(index),
        head_(head),
        timed_(timed),
        stream_(device),
        pyramid_(device, stream_),
        layers_(device, stream_, layers) {}

  std::unique_ptr<Job> makeJob() override {
    const engine::CudaScope scope(index_);
    return std::make_unique<CudaJob>(*this);
  }

 private:
  class CudaJob : public Job {
   public:
    explicit CudaJob(CudaNetwork& network)
        : network_(&network),
          list_(*network.device_, network.stream_),
          timer_(*network.device_, network.stream_, network.timed_) {}

    void start(Pyramid& pyramid, const std::shared_ptr<const WindowPlan>& plan, float floor) override {
      const engine::CudaScope scope(network_->index_);
      plan_ = plan;
      floor_ = floor;
      launched_ = false;
      const std::vector<std::size_t> offsets = offsetsOf(*plan);
      reserve(std::max(offsets.back(), kAlignment));
      for (std::size_t i = 0; i + 1 < offsets.size(); ++i)
        pyramid.render(static_cast<int>(i), {pixels_.id(), offsets[i], offsets[i + 1] - offsets[i]});
      network_->waiting_.push_back(this);
      if (network_->unfinished_ == 0) network_->cross();
      ++network_->unfinished_;
    }

    cv::Mat startWithoutGl(const cv::Mat& image, const std::shared_ptr<const WindowPlan>& plan, float floor) override {
      const engine::CudaScope scope(network_->index_);
      timer_.start();
      cv::Mat grey = network_->pyramid_.upload(image);
      launchPyramid(plan, floor);
      return grey;
    }

    void startOnDevice(const YuvImage& image, const std::shared_ptr<const WindowPlan>& plan, float floor) override {
      const engine::CudaScope scope(network_->index_);
      timer_.start();
      source_ = image.onDevice;
      network_->pyramid_.takeLuma(image);
      launchPyramid(plan, floor);
    }

    bool ready() override {
      const engine::CudaScope scope(network_->index_);
      if (std::ranges::count(network_->waiting_, this) > 0) network_->cross();
      return list_.ready();
    }

    std::span<const engine::AppendList::Entry> finish() override {
      --network_->unfinished_;
      const engine::CudaScope scope(network_->index_);
      if (std::ranges::count(network_->waiting_, this) > 0) network_->cross();
      if (!launched_) fail(ErrorKind::Device, "this frame was lost with an earlier one's error; submit it again");
      return list_.read();
    }

    [[nodiscard]] std::vector<PassTime> ownTimes() const override { return timer_.collect(); }
    [[nodiscard]] const engine::CudaRegistration& registration() const { return registration_; }

    void launch(const std::byte* pixels) {
      const std::vector<std::size_t> offsets = offsetsOf(*plan_);
      timer_.start();
      launchPages([&](std::size_t page) { return pixels + offsets[page]; });
    }

   private:
    void launchPyramid(const std::shared_ptr<const WindowPlan>& plan, float floor) {
      plan_ = plan;
      floor_ = floor;
      timer_.mark("upload");
      network_->pyramid_.halve();
      timer_.mark("octaves");
      launchPages([&](std::size_t page) {
        const std::byte* pixels = network_->pyramid_.render(plan->pages()[page]);
        timer_.mark("pyramid");
        return pixels;
      });
      ++network_->unfinished_;
    }

    void launchPages(const std::function<const std::byte*(std::size_t)>& pixelsOf) {
      const std::vector<AtlasPage>& pages = plan_->pages();
      list_.open(std::size_t{kOutputPairs} * plan_->firstPosition(pages.size()));
      timer_.mark({});
      for (std::size_t i = 0; i < pages.size(); ++i) {
        const cuda::Listing listing{nullptr,        nullptr,         network_->head_, floor_, plan_->firstPosition(i),
                                    list_.length(), list_.entries(), list_.capacity()};
        network_->layers_.run(pixelsOf(i), pages[i].size, listing,
                              [this](const std::string& name) { timer_.mark(name); });
      }
      list_.close();
      launched_ = true;
    }

    void reserve(std::size_t bytes) {
      if (pixels_.size() >= bytes) return;
      registration_ = {};
      pixels_ = {};
      engine::Buffer pixels(*network_->device_, engine::Buffer::Kind::Device, bytes);
      pixels.zero();
      registration_ = engine::CudaRegistration(*network_->device_, pixels);
      pixels_ = std::move(pixels);
    }

    CudaNetwork* network_;
    engine::Buffer pixels_;
    engine::CudaRegistration registration_;
    engine::CudaAppendList list_;
    engine::StreamTimer timer_;
    std::shared_ptr<const WindowPlan> plan_;
    std::shared_ptr<const std::uint8_t> source_;  ///< The decoder must not reuse it while it is read.
    float floor_ = 0;
    bool launched_ = false;
  };

  /// A frame with none ahead of it goes to CUDA at once. The others wait until one of them is wanted, and share one
  /// GL-CUDA switch.
  void cross() {
    const std::vector<CudaJob*> jobs = std::exchange(waiting_, {});
    std::vector<const engine::CudaRegistration*> buffers(jobs.size());
    std::ranges::transform(jobs, buffers.begin(), [](const CudaJob* job) { return &job->registration(); });
    const engine::CudaMapping mapping(stream_, buffers);
    for (std::size_t i = 0; i < jobs.size(); ++i) jobs[i]->launch(mapping.buffer(i).data());
  }

  engine::Device* device_;
  int index_;
  Head head_;
  bool timed_;
  engine::CudaStream stream_;
  CudaPyramid pyramid_;
  cuda::Layers layers_;
  std::vector<CudaJob*> waiting_;
  int unfinished_ = 0;
};

}  // namespace

std::unique_ptr<ConvNetwork> makeCudaNetwork(engine::Workspace& workspace, const std::vector<ConvLayer>& layers,
                                             Head head, int cudaDevice, bool timed) {
  const engine::CudaScope scope(cudaDevice);
  return std::make_unique<CudaNetwork>(workspace.device(), layers, head, cudaDevice, timed);
}

}  // namespace fragsight
