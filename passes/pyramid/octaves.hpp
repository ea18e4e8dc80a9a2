#pragma once

#include <opencv2/core/types.hpp>

#include "engine/arithmetic.hpp"

// Where a pyramid's levels are sampled from, in GL and in CUDA alike. Octave 0 is the frame, and each halves the last.
namespace fragsight {

constexpr int kOctaves = 4;

inline cv::Size octaveSize(cv::Size frame, int octave) {
  return {divideUp(frame.width, 1 << octave), divideUp(frame.height, 1 << octave)};
}

/// The smallest that is no smaller than the level.
inline int nearestOctave(cv::Size frame, cv::Size level) {
  int octave = 0;
  while (octave + 1 < kOctaves && level.width <= (frame.width >> (octave + 1)) &&
         level.height <= (frame.height >> (octave + 1))) {
    ++octave;
  }
  return octave;
}

/// The octave's pixels to one of the level's, along a side of those lengths.
inline double octaveStep(int frame, int level, int octave) {
  // The reciprocal of the inverse, not the ratio: OpenCV rounds that way, and it decides ties.
  return 1 / (static_cast<double>(level) / frame) / (1 << octave);
}

}  // namespace fragsight
