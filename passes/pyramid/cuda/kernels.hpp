#pragma once

#include <cuda_runtime_api.h>

#include <cstdint>

namespace fragsight::cuda {

/// Grey pixels on the device, with no gaps between the rows.
struct Octave {
  const std::uint8_t* pixels;
  int width;
  int height;
};

/// From a patch's pixels to an octave's, in one direction.
struct PatchAxis {
  double step;  ///< The octave's pixels to one of the level's.
  int level;    ///< The level's side. Beyond it, its edge repeats.
  int first;    ///< Where the patch starts in the level.
  int length;
};

struct PatchSource {
  Octave octave;
  PatchAxis across;
  PatchAxis down;
  std::uint8_t* corner;  ///< In the sheet. It, the patch's width and the sheet's are multiples of 4.
};

/// Writes the frame's three halvings, whose sides are rounded up. Each returns the launch's status.
cudaError_t halve(Octave frame, std::uint8_t* half, std::uint8_t* quarter, std::uint8_t* eighth, cudaStream_t stream);
/// `patches` is in host memory.
cudaError_t resample(const PatchSource* patches, int count, int sheetWidth, cudaStream_t stream);

}  // namespace fragsight::cuda
