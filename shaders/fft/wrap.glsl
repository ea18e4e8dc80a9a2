// The user's kernels, placed for the transform.

#include "wrapped.glsl"

uniform sampler2D taps;  // Boxes of 2 * reach + 1 texels, one below the other.
uniform ivec2 reach;

vec4 pass(ivec2 p) {
  ivec2 offset = offsetFromCentre(p);
  if (any(greaterThan(abs(offset), reach))) return vec4(0);
  return texelFetch(taps, offset + reach + ivec2(0, kernelPlane(p) * (2 * reach.y + 1)), 0);
}
