#pragma once

#include <memory>
#include <optional>
#include <span>

#include "engine/pass.hpp"
#include "engine/transfer.hpp"
#include "passes/scenes/descriptor.hpp"

namespace fragsight {

/// From the texture of gradients to descriptors.
class PatchDescriber {
 public:
  virtual ~PatchDescriber() = default;
  /// Fills a row of `descriptors` for each image. The texture is the same one on every call.
  virtual void describe(const engine::Texture& gradients, cv::Mat descriptors) = 0;
};

/// As threaded C++.
std::unique_ptr<PatchDescriber> makeHostDescriber(engine::Device& device, DescriptorKind kind);
/// As kernels on that CUDA device. Only a build with CUDA has it.
std::unique_ptr<PatchDescriber> makeCudaDescriber(engine::Device& device, DescriptorKind kind, int cudaDevice);

/// From images to the descriptors of all their patches.
class SceneDescriber {
 public:
  /// As many as fill the tallest texture that every device has.
  static constexpr int kBatch = 64;

  SceneDescriber(engine::Workspace& workspace, DescriptorKind kind, std::optional<int> cudaDevice);

  /// For at most `kBatch` images, which pass `checkImage`.
  void start(std::span<const cv::Mat> images);
  /// Fills a row of `kDescriptorBytes` for each of them.
  void finish(const cv::Mat& descriptors) { patches_->describe(workspace_->texture("gradients"), descriptors); }

 private:
  engine::Workspace* workspace_;
  engine::Uploader uploader_;
  engine::Pass gradients_;
  std::unique_ptr<PatchDescriber> patches_;
};

/// The grey square that stands for an image.
cv::Mat sceneSquareOf(const cv::Mat& image);

}  // namespace fragsight
