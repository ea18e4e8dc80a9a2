#include "passes/scenes/describer.hpp"

#include <vector>

#include "engine/cuda/resources.hpp"
#include "passes/scenes/cuda/kernels.hpp"

namespace fragsight {
namespace {

using engine::checkCuda;
using engine::CudaMemory;
using Kind = CudaMemory::Kind;

/// Takes the gradients too, since the crossing from GL would cost more than all of its kernels.
class CudaDescriber : public SceneDescriber {
 public:
  CudaDescriber(engine::Workspace& workspace, DescriptorKind kind, int index)
      : workspace_(&workspace), device_(&workspace.device()), kind_(kind), index_(index), stream_(*device_) {}

  cv::Mat describe(std::span<const cv::Mat> images) override {
    const engine::CudaScope scope(index_);
    const std::size_t bytes = images.size() * kDescriptorBytes;
    descriptors_.reserve(*device_, Kind::Device, bytes);
    pinnedDescriptors_.reserve(*device_, Kind::Host, bytes);
    start(images, static_cast<std::uint8_t*>(descriptors_.data()));
    copy(pinnedDescriptors_, descriptors_, bytes);
    finish();
    return {static_cast<int>(images.size()), kDescriptorBytes, CV_8U, pinnedDescriptors_.data()};
  }

  BatchDescriptors describeInPlace(std::span<const cv::Mat> images) override {
    const engine::CudaScope scope(index_);
    descriptors_.reserve(*device_, Kind::Device, images.size() * kDescriptorBytes * sizeof(float));
    auto* floats = static_cast<float*>(descriptors_.data());
    start(images, floats);
    finish();
    return {.images = static_cast<int>(images.size()), .onDevice = floats};
  }

  void makeTextures() override {
    std::vector<cv::Mat> images;
    for (int top = 0; top < unshown_.rows; top += kSceneSide)
      images.push_back(unshown_.rowRange(top, top + kSceneSide));
    if (images.empty()) return;
    if (!gradients_) gradients_.emplace(*workspace_);
    gradients_->run(images);
    unshown_.release();
  }

 private:
  template <typename Value>
  void start(std::span<const cv::Mat> images, Value* descriptors) {
    const int count = static_cast<int>(images.size());
    const std::size_t pixels = images.size() * kSceneSide * kSceneSide;
    unshown_.release();
    pinnedSquares_.reserve(*device_, Kind::Host, pixels);
    squares_.reserve(*device_, Kind::Device, pixels);
    cells_.reserve(*device_, Kind::Device, images.size() * kCells * kOrientations * sizeof(int));
    unshown_ = cv::Mat(count * kSceneSide, kSceneSide, CV_8U, pinnedSquares_.data());
    stackSquares(images, unshown_);
    copy(squares_, pinnedSquares_, pixels);
    checkCuda(cuda::describePatches(static_cast<const std::uint8_t*>(squares_.data()), count, kind_,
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
  cv::Mat unshown_;  ///< The last batch's squares, until their textures are made.
  std::optional<SceneGradients> gradients_;
};

}  // namespace

std::unique_ptr<SceneDescriber> makeCudaDescriber(engine::Workspace& workspace, DescriptorKind kind, int cudaDevice) {
  const engine::CudaScope scope(cudaDevice);
  return std::make_unique<CudaDescriber>(workspace, kind, cudaDevice);
}

}  // namespace fragsight
