// The frame as bytes, with its last row and column repeated. For a single layer, red is grey.
// Macros: FOLDED.

#include "common/frame.glsl"
#include "grey.glsl"

uniform ivec2 frameSize;
uniform bool isColour;

uvec3 framePixel(ivec2 p) {
  uvec3 rgb = uvec3(clamp(storedPixel(min(p, frameSize - 1), frameSize, 0).rgb, 0.0, 1.0) * 255.0 + 0.5);
#if LAYERS == 1
  if (isColour) rgb.r = greyOf(rgb);
#endif
  return rgb;
}
