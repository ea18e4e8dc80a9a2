// A host program's texture as a user's pipeline sees every frame: RGBA, with its top row first.
// Macros: FOLDED.

#include "common/frame.glsl"

uniform bool isColour;

vec4 pass(ivec2 p) {
  vec4 pixel = storedPixel(p, targetSize, 0);
  return isColour ? pixel : pixel.rrra;
}
