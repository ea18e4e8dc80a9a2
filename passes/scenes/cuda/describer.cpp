#include "passes/scenes/describer.hpp"

#include <array>
#include <utility>
#include <vector>

#include "engine/cuda/interop.hpp"
#include "engine/cuda/resources.hpp"
#include "passes/scenes/cuda/kernels.hpp"

namespace fragsight {
namespace {

using engine::checkCuda;
using engine::CudaMemory;
using Kind = CudaMemory::Kind;

/// Takes the gradients too, since the GL-CUDA switch would cost more than all of its kernels.
class CudaDescriber : public SceneDescriber {
 public:
  CudaDescriber(engine::Workspace& workspace, DescriptorKind kind, int index)
      : workspace_(&workspace), device_(&workspace.device()), kind_(kind), index_(index), stream_(*device_) {}

  cv::Mat describe(std::span<const cv::Mat> images) override {
    const engine::CudaScope scope(index_);
    const std::size_t bytes = images.size() * kDescriptorBytes;
    descriptors_.reserve(*device_, Kind::Device, bytes);
    pinnedDescriptors_.reserve(*device_, Kind::Host, bytes);
    load(images);
    start(static_cast<std::uint8_t*>(descriptors_.data()));
    copy(pinnedDescriptors_, descriptors_, bytes);
    finish();
    return {static_cast<int>(images.size()), kDescriptorBytes, CV_8U, pinnedDescriptors_.data()};
  }

  BatchDescriptors describeInPlace(std::span<const cv::Mat> images) override {
    const engine::CudaScope scope(index_);
    load(images);
    return describeLoaded();
  }

  BatchDescriptors describeInPlace(const engine::Texture& stack, int count) override {
    const engine::CudaScope scope(index_);
    makeRoom(count);
    if (registration_.get() == nullptr) registration_ = engine::CudaRegistration(*device_, stack);
    unshownStack_ = &stack;
    const engine::CudaMapping mapping(stream_, std::array{&std::as_const(registration_)});
    checkCuda(cudaMemcpy2DFromArrayAsync(squares_.data(), kSceneSide, mapping.texture(0), 0, 0, kSceneSide,
                                         static_cast<std::size_t>(kSceneSide) * count, cudaMemcpyDeviceToDevice,
                                         stream_.get()),
              "copying the squares");
    return describeLoaded();
  }

  void makeTextures() override {
    if (unshown_.empty() && unshownStack_ == nullptr) return;
    if (!gradients_) gradients_.emplace(*workspace_);
    if (unshownStack_ != nullptr) {
      gradients_->run(*unshownStack_, count_);
    } else {
      std::vector<cv::Mat> images(count_);
      for (int i = 0; i < count_; ++i) images[i] = unshown_.rowRange(i * kSceneSide, (i + 1) * kSceneSide);
      gradients_->run(images);
    }
    unshown_.release();
    unshownStack_ = nullptr;
  }

 private:
  void makeRoom(int count) {
    unshown_.release();
    unshownStack_ = nullptr;
    count_ = count;
    squares_.reserve(*device_, Kind::Device, std::size_t{kSceneSide} * kSceneSide * count);
    cells_.reserve(*device_, Kind::Device, sizeof(int) * kCells * kOrientations * count);
  }

  void load(std::span<const cv::Mat> images) {
    makeRoom(static_cast<int>(images.size()));
    const std::size_t pixels = images.size() * kSceneSide * kSceneSide;
    pinnedSquares_.reserve(*device_, Kind::Host, pixels);
    unshown_ = cv::Mat(count_ * kSceneSide, kSceneSide, CV_8U, pinnedSquares_.data());
    stackSquares(images, unshown_);
    copy(squares_, pinnedSquares_, pixels);
  }

  BatchDescriptors describeLoaded() {
    descriptors_.reserve(*device_, Kind::Device, sizeof(float) * kDescriptorBytes * count_);
    auto* floats = static_cast<float*>(descriptors_.data());
    start(floats);
    finish();
    return {.images = count_, .onDevice = floats};
  }

  template <typename Value>
  void start(Value* descriptors) {
    checkCuda(cuda::describePatches(static_cast<const std::uint8_t*>(squares_.data()), count_, kind_,
                                    static_cast<int*>(cells_.data()), descriptors, stream_.get()),
              "starting to describe the patches");
  }

  void finish() const { checkCuda(cudaStreamSynchronize(stream_.get()), "describing the patches"); }

  void copy(const CudaMemory& to, const CudaMemory& from, std::size_t bytes) const {
    checkCuda(cudaMemcpyAsync(to.data(), from.data(), bytes, cudaMemcpyDefault, stream_.get()),
              "moving images or their descriptors");
  }

  engine::Workspace* workspace_;
  engine::Device* device_;
  DescriptorKind kind_;
  int index_;
  engine::CudaStream stream_;
  CudaMemory pinnedSquares_;
  CudaMemory squares_;
  CudaMemory cells_;
  CudaMemory descriptors_;
  CudaMemory pinnedDescriptors_;
  engine::CudaRegistration registration_;
  int count_ = 0;
  // One of these holds the last batch's squares, until their textures are made.
  cv::Mat unshown_;
  const engine::Texture* unshownStack_ = nullptr;
  std::optional<SceneGradients> gradients_;
};

}  // namespace

std::unique_ptr<SceneDescriber> makeCudaDescriber(engine::Workspace& workspace, DescriptorKind kind, int cudaDevice) {
  const engine::CudaScope scope(cudaDevice);
  return std::make_unique<CudaDescriber>(workspace, kind, cudaDevice);
}

}  // namespace fragsight
