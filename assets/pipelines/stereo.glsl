//!version 2
// Stereo matching of a rectified pair, by the sum of absolute differences. The frame is the left picture:
//   fragsight shader run stereo.glsl left.png --input right=right.png --save out/

#include "grey.glsl"

//!image right
//!param int range = 64 from 1 to 256  // The disparities from 0 up to this are tried
//!param int radius = 3 from 0 to 7    // A window has 2 * radius + 1 pixels a side

//!pass pair
//!input frame, right
//!format rg32f
vec4 pass(ivec2 p) { return vec4(greyLevel(read(frame, p)), greyLevel(read(right, p)), 0, 0); }

//!pass disparity  // How far to the left the right picture has this pixel
//!input pair
//!format r32f
vec4 pass(ivec2 p) {
  float least = 1e30;
  int best = 0;
  for (int shift = 0; shift < min(range, p.x + 1); ++shift) {
    float cost = 0.0;
    for (int i = 0, side = 2 * radius + 1; i < side * side; ++i) {
      ivec2 q = p + ivec2(i % side, i / side) - radius;
      cost += abs(read(pair, q).x - read(pair, q - ivec2(shift, 0)).y);
    }
    if (cost < least) best = shift;
    least = min(least, cost);
  }
  return vec4(best);
}

//!pass nearness
//!input disparity
//!format r32f
vec4 pass(ivec2 p) { return read(disparity, p) / float(range); }
