// For each patch, the mean colour of 64 pixels spread along its image's four edges.

#include "common/frame.glsl"
#include "patches.glsl"

vec4 pass(ivec2 p) {
  Placement image = placementOf(p.x);
  ivec2 last = image.size - 1;
  vec4 sum = vec4(0);
  for (int i = 0; i < 16; ++i) {
    ivec2 along = image.size * (2 * i + 1) / 32;
    sum += storedPixel(ivec2(along.x, 0), image.size, image.firstPixel) +
           storedPixel(ivec2(along.x, last.y), image.size, image.firstPixel) +
           storedPixel(ivec2(0, along.y), image.size, image.firstPixel) +
           storedPixel(ivec2(last.x, along.y), image.size, image.firstPixel);
  }
  return sum / 64;
}
