// The red channel of a pipeline's texture, placed for the transform as a kernel.

#include "common/corners.glsl"
#include "fft/wrapped.glsl"

uniform sampler2D taps;
uniform ivec2 tapCount;

vec4 pass(ivec2 p) {
  ivec2 tap = offsetFromCentre(p) + tapCount / 2;
  return vec4(inside(tap, ivec4(0, 0, tapCount)) ? texelFetch(taps, tap, 0).r : 0.0, 0, 0, 0);
}
