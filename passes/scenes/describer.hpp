#pragma once

#include <memory>
#include <optional>
#include <span>

#include "engine/pass.hpp"
#include "engine/transfer.hpp"
#include "passes/scenes/descriptor.hpp"
#include "passes/scenes/square.hpp"

namespace fragsight {

/// A batch's descriptors, where they were made: one of the two is set.
struct BatchDescriptors {
  int images = 0;
  cv::Mat bytes{};                  ///< A row of `kDescriptorBytes` for each image.
  const float* onDevice = nullptr;  ///< In CUDA's memory: by scale, then image, then patch.
};

/// Makes the textures `frame` and `gradients`.
class SceneGradients {
 public:
  explicit SceneGradients(engine::Workspace& workspace);
  const engine::Texture& run(std::span<const cv::Mat> images);
  /// The same for the first squares of a `SquareStack`.
  const engine::Texture& run(const engine::Texture& stack, int count);

 private:
  const engine::Texture& run(int count, const std::function<void(engine::Texture& frame)>& fill);

  engine::Workspace* workspace_;
  engine::Uploader uploader_;
  engine::Pass pass_;
};

/// From images to the descriptors of all their patches.
class SceneDescriber {
 public:
  /// As many as fill the tallest texture that every device has.
  static constexpr int kBatch = 64;

  virtual ~SceneDescriber() = default;

  /// A row of `kDescriptorBytes` for each of at most `kBatch` images, which pass `checkImage`. Valid until the next
  /// call.
  virtual cv::Mat describe(std::span<const cv::Mat> images) = 0;
  /// The same, left where they were made.
  virtual BatchDescriptors describeInPlace(std::span<const cv::Mat> images) = 0;
  /// The same for the first squares of a `SquareStack`, which is the same one in every call.
  virtual BatchDescriptors describeInPlace(const engine::Texture& stack, int count) = 0;
  /// Gives the workspace the last batch's textures, if describing it did not.
  virtual void makeTextures() {}
};

/// Puts the images' squares one below the other.
void stackSquares(std::span<const cv::Mat> images, const cv::Mat& squares);

/// As a GL pass and threaded C++.
std::unique_ptr<SceneDescriber> makeHostDescriber(engine::Workspace& workspace, DescriptorKind kind);
/// As kernels on that CUDA device. Only a build with CUDA has it.
std::unique_ptr<SceneDescriber> makeCudaDescriber(engine::Workspace& workspace, DescriptorKind kind, int cudaDevice);
/// The one or the other.
std::unique_ptr<SceneDescriber> makeSceneDescriber(engine::Workspace& workspace, DescriptorKind kind,
                                                   std::optional<int> cudaDevice);

}  // namespace fragsight
