// Makes a picture grey, and shrinks it along one axis to SIDE by the means of areas. A shorter side stays as it is.
// The sums are formed in the order of passes/scenes/square.cpp, so that both give the same bytes.
// Macros: SIDE, and FOLDED as false.

#include "common/frame.glsl"
#include "pyramid/grey.glsl"

uniform ivec2 frameSize;
uniform bool isColour;
uniform ivec2 axis;
uniform float unit;  // The host divides, since GL's division is not exact.

float level(ivec2 p) {
  uvec3 rgb = uvec3(clamp(storedPixel(p, frameSize, 0).rgb, 0.0, 1.0) * 255.0 + 0.5);
  return float(isColour ? greyOf(rgb) : rgb.r);
}

vec4 pass(ivec2 p) {
  int extent = axis.x * frameSize.x + axis.y * frameSize.y, at = axis.x * p.x + axis.y * p.y;
  if (extent <= SIDE) return vec4(level(p) / 255.0);
  // In these units a pixel of the source is SIDE long, and one of the target is `extent` long.
  int start = at * extent, end = start + extent;
  precise float sum = 0.5;
  for (int i = start / SIDE; i * SIDE < end; ++i) {
    precise float share = unit * float(min(end, (i + 1) * SIDE) - max(start, i * SIDE));
    sum += share * level(p + axis * (i - at));
  }
  return vec4(floor(sum) / 255.0);
}
