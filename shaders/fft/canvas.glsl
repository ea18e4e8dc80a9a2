// The plane to transform: each patch's pixels, and around its image what the border rule gives.

#include "common/frame.glsl"
#include "patches.glsl"
#include "surround.glsl"

uniform int channels;

// The mean of a square of the image's pixels.
vec4 reducedPixel(ivec2 p, Placement image) {
  int side = image.reduction;
  if (side == 1) return storedPixel(p, image.size, image.firstPixel);
  vec4 sum = vec4(0);
  for (int y = 0; y < side; ++y) {
    for (int x = 0; x < side; ++x) {
      sum += storedPixel(min(p * side + ivec2(x, y), image.size - 1), image.size, image.firstPixel);
    }
  }
  return sum / float(side * side);
}

vec4 pass(ivec2 p) {
  int owner = patchAt(p);
  if (owner < 0) return vec4(0);
  Placement image = placementOf(owner);
  ivec2 size = reducedSize(image);
  p -= image.origin;
#if REFLECT
  ivec2 period = max(2 * size - 2, 1);
  p = abs(p) % period;
  p = min(p, period - p);
#elif REPLICATE
  p = clamp(p, ivec2(0), size - 1);
#elif SURROUND_SPACING == 0
  if (!inside(p, ivec4(0, 0, size))) return vec4(0);
#endif
#if SURROUND_SPACING > 0
  vec4 pixel = inside(p, ivec4(0, 0, size)) ? reducedPixel(p, image) : surround(clamp(p, ivec2(0), size - 1), image);
#else
  vec4 pixel = reducedPixel(p, image);
#endif
  return mix(vec4(0), pixel, lessThan(ivec4(0, 1, 2, 3), ivec4(channels)));
}
