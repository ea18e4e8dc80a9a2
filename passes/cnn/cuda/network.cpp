#include <algorithm>

#include "engine/cuda/append_list.hpp"
#include "engine/cuda/interop.hpp"
#include "engine/cuda/stream_timer.hpp"
#include "engine/fail.hpp"
#include "passes/cnn/cuda/layers.hpp"
#include "passes/cnn/dense_network.hpp"
#include "passes/pyramid/cuda/pyramid.hpp"

namespace fragsight {
namespace {

/// GL's alignment of a storage block is at most this.
constexpr std::size_t kAlignment = 256;

/// Where each sheet's pixels start in a frame's buffer, and then its size.
std::vector<std::size_t> offsetsOf(const WindowPlan& plan) {
  std::vector<std::size_t> offsets{0};
  for (const Sheet& sheet : plan.sheets()) offsets.push_back(offsets.back() + roundUp(sheet.size.area(), kAlignment));
  return offsets;
}

class CudaNetwork : public DenseNetwork {
 public:
  CudaNetwork(engine::Device& device, const std::vector<DenseLayer>& layers, Head head, int index, bool timed)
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
      plan_ = plan;
      floor_ = floor;
      CudaPyramid& pyramid = network_->pyramid_;
      timer_.start();
      cv::Mat grey = pyramid.upload(image);
      timer_.mark("upload");
      pyramid.halve();
      timer_.mark("octaves");
      launchSheets([&](std::size_t sheet) {
        const std::byte* pixels = pyramid.render(plan->sheets()[sheet]);
        timer_.mark("pyramid");
        return pixels;
      });
      ++network_->unfinished_;
      return grey;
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
      launchSheets([&](std::size_t sheet) { return pixels + offsets[sheet]; });
    }

   private:
    void launchSheets(const std::function<const std::byte*(std::size_t)>& pixelsOf) {
      const std::vector<Sheet>& sheets = plan_->sheets();
      list_.open(std::size_t{kOutputPairs} * plan_->firstSite(sheets.size()));
      timer_.mark({});
      for (std::size_t i = 0; i < sheets.size(); ++i) {
        const cuda::Listing listing{nullptr,        nullptr,         network_->head_, floor_, plan_->firstSite(i),
                                    list_.length(), list_.entries(), list_.capacity()};
        network_->layers_.run(pixelsOf(i), sheets[i].size, listing,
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
    float floor_ = 0;
    bool launched_ = false;
  };

  /// A frame with none ahead of it crosses at once. The others wait until one of them is wanted, and share a crossing.
  void cross() {
    const std::vector<CudaJob*> jobs = std::exchange(waiting_, {});
    std::vector<const engine::CudaRegistration*> buffers(jobs.size());
    std::ranges::transform(jobs, buffers.begin(), [](const CudaJob* job) { return &job->registration(); });
    const engine::CudaLoan loan(stream_, buffers);
    for (std::size_t i = 0; i < jobs.size(); ++i) jobs[i]->launch(loan.buffer(i).data());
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

std::unique_ptr<DenseNetwork> makeCudaNetwork(engine::Workspace& workspace, const std::vector<DenseLayer>& layers,
                                              Head head, int cudaDevice, bool timed) {
  const engine::CudaScope scope(cudaDevice);
  return std::make_unique<CudaNetwork>(workspace.device(), layers, head, cudaDevice, timed);
}

}  // namespace fragsight
