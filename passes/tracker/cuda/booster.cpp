#include "passes/tracker/booster.hpp"

#include <array>
#include <bit>
#include <optional>
#include <utility>

#include "engine/cuda/interop.hpp"
#include "engine/cuda/stream_timer.hpp"
#include "engine/cuda/uploader.hpp"
#include "passes/tracker/cuda/kernels.hpp"

namespace fragsight {
namespace {

using engine::checkCuda;
using engine::CudaMemory;
using engine::CudaScope;
using Kind = CudaMemory::Kind;

class CudaBooster : public Booster {
 public:
  CudaBooster(engine::Device& device, BoostingShape shape, const std::vector<HaarFeature>& features, int index,
              bool timed)
      : device_(&device),
        index_(index),
        shape_(shape),
        stream_(device),
        timer_(device, stream_, timed),
        uploader_(device, stream_),
        features_(device, stream_, std::as_bytes(std::span(features))),
        ofBatch_(zeros(sizeof(float) * kMaxSamples * shape.features)) {}

  std::unique_ptr<Bank> makeBank() override {
    const CudaScope scope(index_);
    return std::make_unique<CudaBank>(*this);
  }

  void mapIntegral(const engine::Texture& integral) override {
    if (mapping_) return;
    const CudaScope scope(index_);
    const cv::Size size = integral.size();
    const std::size_t pitch = sizeof(std::uint32_t) * size.width;
    sums_.reserve(*device_, Kind::Device, pitch * size.height);
    image_ = {static_cast<const std::uint32_t*>(sums_.data()), size.width - 1, size.height - 1};
    if (registration_.get() == nullptr) registration_ = engine::CudaRegistration(*device_, integral);
    mapping_.emplace(stream_, std::array{&std::as_const(registration_)});
    timer_.start();
    checkCuda(cudaMemcpy2DFromArrayAsync(sums_.data(), pitch, mapping_->texture(0), 0, 0, pitch, size.height,
                                         cudaMemcpyDeviceToDevice, stream_.get()),
              "copying the integral image");
    timer_.mark("describe");
  }

  void open(const engine::Texture& integral, std::span<const Sample> keypoints) override {
    mapIntegral(integral);
    const CudaScope scope(index_);
    // Growing by doubling, since the number of keypoints changes with every frame.
    room_ = std::max(room_, std::bit_ceil(keypoints.size()));
    ofKeypoints_.reserve(*device_, Kind::Device, sizeof(float) * room_ * shape_.features);
    keypoints_ = {static_cast<float*>(ofKeypoints_.data()), static_cast<int>(keypoints.size())};
    timer_.mark({});
    if (!keypoints.empty()) {
      const auto* samples = reinterpret_cast<const Sample*>(uploader_.upload({std::as_bytes(keypoints)}));
      checkCuda(cuda::describe(shape_, image_, features(), samples, keypoints_, stream_.get()),
                "placing the Haar features");
    }
    timer_.mark("describe");
  }

  void close() override {
    const CudaScope scope(index_);
    mapping_.reset();
  }

  void forgetTexture() override {
    const CudaScope scope(index_);
    registration_ = {};
  }

  std::vector<PassTime> finish() override {
    const CudaScope scope(index_);
    checkCuda(cudaStreamSynchronize(stream_.get()), "updating the classifiers");
    return timer_.collect();
  }

 private:
  class CudaBank : public Bank {
   public:
    explicit CudaBank(CudaBooster& booster)
        : booster_(&booster),
          shape_(booster.shape_),
          weak_(booster.zeros(sizeof(WeakClassifier) * shape_.classifiers * shape_.features)),
          errors_(booster.zeros(sizeof(float) * shape_.classifiers * shape_.selectors * shape_.features)),
          selections_(booster.zeros(sizeof(Selection) * shape_.classifiers * shape_.selectors)),
          voted_(*booster.device_, false) {}

    void vote() override {
      const CudaScope scope(booster_->index_);
      scores_.reserve(*booster_->device_, Kind::Host, booster_->room_ * shape_.classifiers);
      checkCuda(cuda::vote(shape_, view(), booster_->keypoints_, static_cast<std::uint8_t*>(scores_.data()),
                           booster_->stream_.get()),
                "scoring the keypoints");
      booster_->timer_.mark("vote");
      voted_.record(booster_->stream_);
    }

    cv::Mat scores() override {
      voted_.wait();
      return {shape_.classifiers, booster_->keypoints_.samples, CV_8U, scores_.data()};
    }

    void learn(const TrainingBatch& batch) override {
      if (batch.examples.empty()) return;
      const CudaScope scope(booster_->index_);
      booster_->timer_.mark({});
      const cuda::BatchView whole{batch.samples.data(), static_cast<int>(batch.samples.size()), batch.examples.data(),
                                  static_cast<int>(batch.examples.size())};
      checkCuda(cuda::learn(shape_, booster_->image_, booster_->features(), view(), whole,
                            static_cast<float*>(booster_->ofBatch_.data()), booster_->stream_.get()),
                "updating the classifiers");
      booster_->timer_.mark("learn");
    }

   private:
    [[nodiscard]] BankView view() const {
      return {static_cast<WeakClassifier*>(weak_.data()), static_cast<float*>(errors_.data()),
              static_cast<Selection*>(selections_.data())};
    }

    CudaBooster* booster_;
    BoostingShape shape_;
    CudaMemory weak_;
    CudaMemory errors_;
    CudaMemory selections_;
    CudaMemory scores_;
    engine::CudaEvent voted_;
  };

  CudaMemory zeros(std::size_t bytes) {
    CudaMemory memory(*device_, Kind::Device, bytes);
    checkCuda(cudaMemsetAsync(memory.data(), 0, bytes, stream_.get()), "clearing the classifiers");
    return memory;
  }

  [[nodiscard]] const HaarFeature* features() const { return static_cast<const HaarFeature*>(features_.data()); }

  engine::Device* device_;
  int index_;
  BoostingShape shape_;
  engine::CudaStream stream_;
  engine::StreamTimer timer_;
  engine::CudaUploader uploader_;
  CudaMemory features_;
  CudaMemory ofBatch_;
  CudaMemory sums_;
  CudaMemory ofKeypoints_;
  std::size_t room_ = 2048;
  cuda::Responses keypoints_{};
  IntegralView image_{};
  engine::CudaRegistration registration_;
  std::optional<engine::CudaMapping> mapping_;
};

}  // namespace

std::unique_ptr<Booster> makeCudaBooster(engine::Device& device, BoostingShape shape,
                                         const std::vector<HaarFeature>& features, int cudaDevice, bool timed) {
  const CudaScope scope(cudaDevice);
  return std::make_unique<CudaBooster>(device, shape, features, cudaDevice, timed);
}

}  // namespace fragsight
