// A pixel of the reduced image stands for a square of the image's: these give its mean, and its middle pixel.
// With SUMMED the host has added the squares up, as passes/fft/square_sums.hpp describes, and the results are the same.
// Macros: SUMMED and FOLDED.

#include "tiles.glsl"

uniform int channels;

#if SUMMED
uniform usampler2D frame;

vec4 levelsAt(ivec2 p) {
  p.x *= channels;
  uint first = texelFetch(frame, p, 0).r;
  if (channels == 1) return vec4(first, 0, 0, 0);
  return vec4(texelFetch(frame, p + ivec2(2, 0), 0).r, texelFetch(frame, p + ivec2(1, 0), 0).r, first, 0);
}

vec4 sumOfSquare(ivec2 p, Placement image) { return levelsAt(p + 1); }

vec4 middleOfSquare(ivec2 p, Placement image) {
  ivec2 last = reducedSize(image) - 1;
  ivec2 outwards = p.y == 0 ? ivec2(0, -1) : p.y == last.y ? ivec2(0, 1) : ivec2(p.x == 0 ? -1 : 1, 0);
  return levelsAt(p + 1 + outwards);
}
#else
#include "common/frame.glsl"

uniform bool wholeLevels;  // Then sums are exact.

vec4 levelsAt(ivec2 p, Placement image) {
  vec4 levels = 255 * storedPixel(min(p, image.size - 1), image.size, image.firstPixel);
  return wholeLevels ? round(levels) : levels;
}

vec4 sumOfSquare(ivec2 p, Placement image) {
  int side = image.reduction;
  vec4 sum = vec4(0);
  for (int y = 0; y < side; ++y) {
    for (int x = 0; x < side; ++x) sum += levelsAt(p * side + ivec2(x, y), image);
  }
  return sum;
}

vec4 middleOfSquare(ivec2 p, Placement image) { return levelsAt(p * image.reduction + image.reduction / 2, image); }
#endif

vec4 reducedPixel(ivec2 p, Placement image) {
#if !SUMMED
  if (image.reduction == 1) return storedPixel(p, image.size, image.firstPixel);
#endif
  return sumOfSquare(p, image) / float(255 * image.reduction * image.reduction);
}
