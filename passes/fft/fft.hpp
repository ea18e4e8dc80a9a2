#pragma once

#include <map>
#include <tuple>

#include "passes/fft/fft_passes.hpp"

// This folder convolves images with many kernels by FFT. A `CanvasPlan` cuts the images into tiles and packs those into
// planes, a `Canvas` paints the planes, and a `FilterBank` applies the kernels to each through `Fft`. The public
// `Convolver`, the limb finder and users' pipelines are built on them. docs/internals/limbs.md has more.
namespace fragsight {

/// Two-dimensional FFTs. A texel is two complex numbers, which are transformed side by side, and a texture is a grid
/// of planes, which are transformed each on its own. Targets are RGBA32F and shaped by the caller.
class Fft {
 public:
  explicit Fft(engine::Workspace& workspace);

  /// Requires sides that `transformLength` gives, up to `kMaxTransformLength`.
  void plan(cv::Size plane) { plane_ = plane; }

  void forward(const engine::Texture& source, engine::Texture& target) {
    transform(Operation::Forward, {{"source", source}, {"planeSize", plane_}}, target);
  }
  /// Divides by the plane's area. The target may instead be R32F with four layers, which take a texel's four parts.
  void inverse(const engine::Texture& source, engine::Texture& target) {
    transform(Operation::Inverse, {{"source", source}, {"planeSize", plane_}}, target);
  }

  /// `image` is the spectrum of one plane of four real channels, and `kernels` a column of such planes. Plane (c, q)
  /// of the target becomes channel c convolved, circularly, with each of the four kernels of plane q.
  void inverseOfProduct(const engine::Texture& image, const engine::Texture& kernels, engine::Texture& target);

 private:
  using Operation = FftPasses::Operation;

  const engine::Texture& rootsOf(int length);
  void transform(Operation operation, engine::Arguments inputs, engine::Texture& target);
  void runKernel(int axis, Operation operation, engine::Texture& target, engine::Arguments inputs);

  engine::Workspace* workspace_;
  cv::Size plane_;
  FftPasses passes_;
  std::map<int, engine::Texture> roots_;                               ///< By length.
  std::map<std::tuple<int, int, Operation>, engine::Kernel> kernels_;  ///< By length, axis and operation.
};

}  // namespace fragsight
