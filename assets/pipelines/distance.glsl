//!version 1
// The distance from each pixel to the nearest dark one, by jump flooding (Rong and Tan, 2006).

//!param int threshold = 64 from 0 to 256    // Pixels darker than this grey level are the seeds
//!param float farthest = 32 from 1 to 4096  // The distance at which the palette ends
//!lookup palette = pictures/palette.png

#include "grey.glsl"

const uvec4 none = uvec4(0xFFFFFFFFu);

int squaredDistance(ivec2 p, uvec4 seed) {
  ivec2 apart = ivec2(seed.xy) - p;
  return seed.x == none.x ? 0x7FFFFFFF : apart.x * apart.x + apart.y * apart.y;
}

//!pass seeds
//!input frame
//!format rg32ui
uvec4 pass(ivec2 p) { return greyLevel(read(frame, p)) < threshold ? uvec4(p, 0, 0) : none; }

//!pass nearest
//!repeat ceil(log2(max(frame.width, frame.height))) + 2 from seeds
uvec4 pass(ivec2 p) {
  // The jump halves down to 1. Two more, of 2 and 1, mend most of the few pixels that were misled.
  int left = iterationCount - 1 - iteration;
  int jump = 1 << (left < 2 ? left : left - 2);
  uvec4 best = read(nearest, p);
  for (int i = 0; i < 9; ++i) {
    uvec4 seed = read(nearest, p + jump * (ivec2(i % 3, i / 3) - 1));
    if (squaredDistance(p, seed) < squaredDistance(p, best)) best = seed;
  }
  return best;
}

//!pass distances  // In pixels, or -1 if the picture has no seed
//!input nearest
//!format r32f
vec4 pass(ivec2 p) {
  uvec4 seed = read(nearest, p);
  return vec4(seed.x == none.x ? -1.0 : sqrt(float(squaredDistance(p, seed))));
}

//!pass coloured
//!input distances, palette
vec4 pass(ivec2 p) {
  float along = read(distances, p).r / farthest;
  return bilinear(palette, vec2(0.5 + along * float(palette.size.x - 1), 0.5));
}
