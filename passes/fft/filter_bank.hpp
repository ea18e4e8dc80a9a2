#pragma once

#include <functional>
#include <vector>

#include "passes/fft/fft.hpp"

namespace fragsight {

constexpr int kMostKernels = 4096;
constexpr int kKernelsPerPlane = 4;
/// Kernels are applied this many at a time, which bounds the memory that their responses take.
constexpr int kKernelsPerRound = 12;

/// Circular convolution of one plane with many real kernels, whose spectra are kept.
class FilterBank {
 public:
  /// Draws a round's kernels as shaders/fft/wrapped.glsl describes.
  using Painter = std::function<void(int round, cv::Size plane, engine::Texture& target)>;

  FilterBank(engine::Workspace& workspace, int kernels, Painter painter);

  [[nodiscard]] int rounds() const;
  [[nodiscard]] int kernelsIn(int round) const;
  [[nodiscard]] int planesIn(int round) const;

  [[nodiscard]] cv::Size plane() const { return plane_; }

  /// The next `load` paints the kernels again.
  void forgetKernels() { plane_ = {}; }
  /// Transforms the plane into "spectrum"; and the kernels too, if its size is new.
  void load(const engine::Texture& canvas);
  /// Fills "responses": channel c with the round's kernel k is plane (c, k / 4) of layer k % 4.
  const engine::Texture& respond(int round, int channels);

 private:
  void transformKernels(cv::Size plane);

  engine::Workspace* workspace_;
  int kernels_;
  Painter painter_;
  Fft fft_;
  cv::Size plane_;
  std::vector<engine::Texture*> spectra_;
  engine::Texture* spectrum_ = nullptr;
};

}  // namespace fragsight
