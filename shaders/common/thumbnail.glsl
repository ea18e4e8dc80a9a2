// The frame in grey, at the target's size. Macros: those of common/frame.glsl.

#include "common/frame.glsl"

uniform ivec2 frameSize;
uniform bool isColour;

vec4 pass(ivec2 p) {
  vec2 pixel = vec2(frameSize) / vec2(targetSize);
  ivec2 taps = min(ivec2(ceil(pixel)), 6);
  vec3 sum = vec3(0);
  for (int y = 0; y < taps.y; ++y) {
    for (int x = 0; x < taps.x; ++x) {
      ivec2 q = ivec2((vec2(p) + (vec2(x, y) + 0.5) / vec2(taps)) * pixel);
      sum += storedPixel(min(q, frameSize - 1), frameSize, 0).rgb;
    }
  }
  return vec4((isColour ? dot(sum, vec3(0.299, 0.587, 0.114)) : sum.r) / float(taps.x * taps.y));
}
