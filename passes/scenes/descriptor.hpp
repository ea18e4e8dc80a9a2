#pragma once

#include <cmath>
#include <cstdint>

#include "passes/common/host_and_device.hpp"

// The patches and their descriptors, for the kernels and their fallback. All sums are integers, so their order is free.
namespace fragsight {

/// Every image is resized to this square, as the paper's patches are parts of the image's own width and height.
constexpr int kSceneSide = 256;
/// Scale 0 is the whole image, and each next one has patches of half the side, which overlap by half.
constexpr int kScales = 5;
constexpr int kDescriptorLength = 128;
/// Gradients fall in this many orientations, which a descriptor then gathers into eight.
constexpr int kOrientations = 32;

/// A patch is 4x4 cells, and neighbouring patches share them.
FRAGSIGHT_HOST_AND_DEVICE constexpr int cellsAcross(int scale) { return 4 << scale; }
FRAGSIGHT_HOST_AND_DEVICE constexpr int patchesAcross(int scale) { return (2 << scale) - 1; }

/// An image's cells go by scale, then row, then column; and so do its patches.
FRAGSIGHT_HOST_AND_DEVICE constexpr int firstCell(int scale) {
  return (cellsAcross(scale) * cellsAcross(scale) - 16) / 3;
}
FRAGSIGHT_HOST_AND_DEVICE constexpr int firstPatch(int scale) {
  int patches = 0;
  for (int coarser = 0; coarser < scale; ++coarser) patches += patchesAcross(coarser) * patchesAcross(coarser);
  return patches;
}
constexpr int kCells = firstCell(kScales);
constexpr int kPatches = firstPatch(kScales);
constexpr int kDescriptorBytes = kPatches * kDescriptorLength;

struct DescriptorKind {
  /// Else orientations count from the patch's main one, and each falls in one bin, as in the paper.
  bool upright = true;
  /// Square roots of each value's share. Else a unit vector.
  bool rooted = true;
};

/// The histogram of one of a patch's sixteen cells, among an image's.
FRAGSIGHT_HOST_AND_DEVICE inline const int* cellOf(const int* cells, int scale, int patch, int cell) {
  const int x = patch % patchesAcross(scale) * 2 + cell % 4;
  const int y = patch / patchesAcross(scale) * 2 + cell / 4;
  const int index = (firstCell(scale) + y * cellsAcross(scale) + x) * kOrientations;
  return cells + index;
}

/// The peak of the whole patch's histogram, smoothed. Of equals, the first.
FRAGSIGHT_HOST_AND_DEVICE inline int mainOrientation(const int* histogram) {
  int best = 0;
  int most = -1;
  for (int i = 0; i < kOrientations; ++i) {
    const int smoothed =
        histogram[(i + kOrientations - 1) % kOrientations] + 2 * histogram[i] + histogram[(i + 1) % kOrientations];
    if (smoothed <= most) continue;
    best = i;
    most = smoothed;
  }
  return best;
}

/// One of a cell's eight bins, in sixteenths of a grey level.
FRAGSIGHT_HOST_AND_DEVICE inline int binOf(const int* histogram, int bin, int main, DescriptorKind kind) {
  const auto at = [=](int offset) { return histogram[(main + 4 * bin + offset + kOrientations) % kOrientations]; };
  if (kind.upright) return 4 * at(0) + 3 * (at(-1) + at(1)) + 2 * (at(-2) + at(2)) + at(-3) + at(3);
  return 4 * (at(-1) + at(0) + at(1)) + 2 * (at(-2) + at(2));
}

/// What a value adds to its descriptor's total.
FRAGSIGHT_HOST_AND_DEVICE inline unsigned long long massOf(int value, DescriptorKind kind) {
  return static_cast<unsigned long long>(value) * (kind.rooted ? 1 : value);
}

/// A patch of faint noise stays near zero, as if a grey level for each pixel were added to its total.
FRAGSIGHT_HOST_AND_DEVICE inline std::uint8_t byteOf(int value, unsigned long long total, int scale,
                                                     DescriptorKind kind) {
  const auto faint = static_cast<float>(16 * (kSceneSide >> scale) * (kSceneSide >> scale));
  const float scaled = kind.rooted ? 512 * sqrtf(static_cast<float>(value) / (static_cast<float>(total) + faint))
                                   : 256 * (static_cast<float>(value) / (sqrtf(static_cast<float>(total)) + faint / 8));
  return static_cast<std::uint8_t>(scaled < 255 ? scaled + 0.5F : 255);
}

}  // namespace fragsight
