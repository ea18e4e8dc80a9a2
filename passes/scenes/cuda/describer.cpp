#include "passes/scenes/describer.hpp"

#include <array>
#include <utility>

#include "engine/cuda/interop.hpp"
#include "passes/common/parallel.hpp"
#include "passes/scenes/cuda/kernels.hpp"

namespace fragsight {
namespace {

using engine::checkCuda;
using engine::CudaMemory;
using Kind = CudaMemory::Kind;

class CudaDescriber : public PatchDescriber {
 public:
  CudaDescriber(engine::Device& device, DescriptorKind kind, int index)
      : device_(&device), kind_(kind), index_(index), stream_(device) {}

  void describe(const engine::Texture& gradients, cv::Mat descriptors) override {
    const engine::CudaScope scope(index_);
    const std::size_t images = descriptors.rows;
    constexpr std::size_t kPitch = sizeof(std::uint16_t) * kSceneSide;
    gradients_.reserve(*device_, Kind::Device, images * kSceneSide * kPitch);
    cells_.reserve(*device_, Kind::Device, images * kCells * kOrientations * sizeof(int));
    descriptors_.reserve(*device_, Kind::Device, images * kDescriptorBytes);
    pinned_.reserve(*device_, Kind::Host, images * kDescriptorBytes);
    if (registration_.get() == nullptr) registration_ = engine::CudaRegistration(*device_, gradients);

    const engine::CudaLoan loan(stream_, std::array{&std::as_const(registration_)});
    checkCuda(cudaMemcpy2DFromArrayAsync(gradients_.data(), kPitch, loan.texture(0), 0, 0, kPitch, images * kSceneSide,
                                         cudaMemcpyDeviceToDevice, stream_.get()),
              "copying the gradients");
    checkCuda(cuda::describePatches(static_cast<const std::uint16_t*>(gradients_.data()), descriptors.rows, kind_,
                                    static_cast<int*>(cells_.data()), static_cast<std::uint8_t*>(descriptors_.data()),
                                    stream_.get()),
              "starting to describe the patches");
    checkCuda(cudaMemcpyAsync(pinned_.data(), descriptors_.data(), images * kDescriptorBytes, cudaMemcpyDeviceToHost,
                              stream_.get()),
              "reading the descriptors");
    checkCuda(cudaStreamSynchronize(stream_.get()), "describing the patches");
    const cv::Mat arrived(descriptors.size(), CV_8U, pinned_.data());
    inParallel(images, [&](int image) { arrived.row(image).copyTo(descriptors.row(image)); });
  }

 private:
  engine::Device* device_;
  DescriptorKind kind_;
  int index_;
  engine::CudaStream stream_;
  CudaMemory gradients_;
  CudaMemory cells_;
  CudaMemory descriptors_;
  CudaMemory pinned_;
  engine::CudaRegistration registration_;
};

}  // namespace

std::unique_ptr<PatchDescriber> makeCudaDescriber(engine::Device& device, DescriptorKind kind, int cudaDevice) {
  const engine::CudaScope scope(cudaDevice);
  return std::make_unique<CudaDescriber>(device, kind, cudaDevice);
}

}  // namespace fragsight
