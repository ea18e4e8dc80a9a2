// Each view's window of the frame. Alpha is how likely the colour is the object's, and not its surroundings'.
// Macros: CELL, and those of views.glsl.

#include "colour_bins.glsl"
#include "sampling.glsl"
#include "views.glsl"

uniform sampler2D histograms;

vec4 pass(ivec2 p) {
  const int kSide = GRID * CELL;
  int view = p.y / kSide;
  mat2 pixel = axesOf(view) / float(objectCellsOf(view) * CELL);
  vec2 offset = vec2(p.x, p.y - view * kSide) - 0.5 * float(kSide - 1);
  vec3 colour = inLevels(meanColour(centreOf(view) + pixel * offset, pixel).rgbb).rgb;
  vec2 shares = texelFetch(histograms, binOf(colour) + ivec2(0, slotOf(view) * kBinRows), 0).xy;
  // A colour that was never seen is probably not the object's.
  return inLevels(vec4(colour, (shares.x + 1e-5) / (shares.x + shares.y + 1e-4)));
}
