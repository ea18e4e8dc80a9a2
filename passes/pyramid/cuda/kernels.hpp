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

/// From a tile's pixels to an octave's, in one direction.
struct TileAxis {
  double step;  ///< The octave's pixels to one of the level's.
  int level;    ///< The level's side. Beyond it, its edge repeats.
  int first;    ///< Where the tile starts in the level.
  int length;
};

struct TileSource {
  Octave octave;
  TileAxis across;
  TileAxis down;
  std::uint8_t* corner;  ///< In the page. It, the tile's width and the page's are multiples of 4.
};

/// Writes the frame's three halvings, whose sides are rounded up. Each returns the launch's status.
cudaError_t halve(Octave frame, std::uint8_t* half, std::uint8_t* quarter, std::uint8_t* eighth, cudaStream_t stream);
/// Writes `gain` times each level plus `offset`, from rows that lie `pitch` apart to rows with no gaps.
cudaError_t stretch(Octave luma, int pitch, float gain, float offset, std::uint8_t* grey, cudaStream_t stream);
/// `tiles` is in host memory.
cudaError_t resample(const TileSource* tiles, int count, int pageWidth, cudaStream_t stream);

}  // namespace fragsight::cuda
