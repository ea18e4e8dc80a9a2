//!version 2
// Harris corners as a list: the peaks of the response that reach a share of the highest.

#include "grey.glsl"

//!param float k = 0.04 from 0 to 0.25          // The higher, the more an edge counts against a corner
//!param float quality = 0.02 from 0.0001 to 1  // The least response, as a part of the highest

//!pass gradient  // Sobel's
//!input frame
//!format rg32f
vec4 pass(ivec2 p) {
  ivec2 sum = ivec2(0);
  for (int i = 0; i < 9; ++i) {
    ivec2 offset = ivec2(i % 3, i / 3) - 1;
    sum += offset * (2 - abs(offset.yx)) * greyLevel(read(frame, p + offset));
  }
  return vec4(sum, 0, 0);
}

//!pass response
//!input gradient
//!format r32f
vec4 pass(ivec2 p) {
  vec3 sums = vec3(0);
  for (int i = 0; i < 9; ++i) {
    vec2 g = read(gradient, p + ivec2(i % 3, i / 3) - 1).xy;
    sums += g.xyx * g.xyy;
  }
  sums /= (12.0 * 255.0) * (12.0 * 255.0);  // This is cv::cornerHarris's scale.
  return vec4(sums.x * sums.y - sums.z * sums.z - k * (sums.x + sums.y) * (sums.x + sums.y));
}

//!maximum highest
//!input response

//!pass peaks
//!input response, highest
//!format r32f
vec4 pass(ivec2 p) {
  float own = read(response, p).r, best = quality * read(highest, ivec2(0)).r;
  for (int i = 0; i < 9; ++i) best = max(best, read(response, p + ivec2(i % 3, i / 3) - 1).r);
  return vec4(own >= best ? own : 0.0);
}

//!list corners
//!input peaks
