#pragma once

#include <functional>
#include <list>
#include <vector>

#include "passes/fft/fft.hpp"

namespace fragsight {

constexpr int kMaxKernels = 4096;
constexpr int kKernelsPerPlane = 4;
/// Kernels are applied this many at a time, which bounds the memory that their responses take.
constexpr int kKernelsPerRound = 12;
constexpr std::size_t kSpareSpectraBytes = 384'000'000;

/// Circular convolution of one plane with many real kernels, whose spectra are kept for the latest sizes of plane.
class FilterBank {
 public:
  /// Draws a round's kernels as shaders/fft/wrapped.glsl describes.
  using Painter = std::function<void(int round, cv::Size plane, engine::Texture& target)>;

  /// The spectra for planes other than the current one take no more than `spareBytes`.
  FilterBank(engine::Workspace& workspace, int kernels, Painter painter, std::size_t spareBytes = kSpareSpectraBytes);

  [[nodiscard]] int rounds() const;
  [[nodiscard]] int kernelsIn(int round) const;
  [[nodiscard]] int planesIn(int round) const;

  [[nodiscard]] cv::Size plane() const { return plane_; }

  /// The next `load` paints the kernels again.
  void forgetKernels();
  /// Transforms the plane into "spectrum"; and the kernels too, unless their spectra for its size are at hand.
  void load(const engine::Texture& canvas);
  /// Fills "responses": channel c with the round's kernel k is plane (c, k / 4) of layer k % 4.
  const engine::Texture& respond(int round, int channels);

 private:
  struct Spare {
    cv::Size plane;
    std::vector<engine::Texture> rounds;
  };

  void changePlane(cv::Size plane);
  void transformKernels(cv::Size plane);
  [[nodiscard]] engine::TextureShape shapeOf(int round, cv::Size plane) const;
  [[nodiscard]] std::size_t bytesFor(cv::Size plane) const;

  engine::Workspace* workspace_;
  int kernels_;
  Painter painter_;
  std::size_t spareBytes_;
  Fft fft_;
  cv::Size plane_;
  cv::Size stored_;                        ///< The plane that the storage of `spectra_` was made for.
  std::vector<engine::Texture*> spectra_;  ///< The workspace's, for `plane_`.
  std::list<Spare> spares_;                ///< The latest first.
  engine::Texture* spectrum_ = nullptr;
};

}  // namespace fragsight
