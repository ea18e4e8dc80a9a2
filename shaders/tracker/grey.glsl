// The host program's picture in 8-bit grey, top row first.
// Macros: FOLDED.

#include "common/frame.glsl"
#include "pyramid/grey.glsl"

uniform bool isColour;

vec4 pass(ivec2 p) {
  uvec3 rgb = uvec3(clamp(storedPixel(p, targetSize, 0).rgb, 0.0, 1.0) * 255.0 + 0.5);
  return vec4(float(isColour ? greyOf(rgb) : rgb.r) / 255.0);
}
