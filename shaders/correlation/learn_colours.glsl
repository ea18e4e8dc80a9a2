// Every object's two histograms, moved towards the new counts if it has any. It sets the counters back to 0.
// Macros: CELL, and those of views.glsl.

#include "colour_bins.glsl"
#include "views.glsl"

uniform sampler2D models;
uniform float learningRate;
layout(std430) restrict buffer Counters { uint counters[]; };

vec4 pass(ivec2 p) {
  // These are the integrals of the weights of count_colours.glsl.
  const float kRadius = float(OBJECT_CELLS * CELL / 4);
  const vec2 kTotals = 255.0 * kRadius * kRadius * vec2(3.14159265 / 2.0, 4.0 * (2.4 * 2.4 - 1.05 * 1.05));
  int view = viewOf(p.y / kBinRows, 0);
  vec4 known = texelFetch(models, p, 0);
  if (view < 0) return known;
  int counter = counterOf(view, ivec2(p.x, p.y % kBinRows));
  vec2 shares = vec2(counters[counter], counters[counter + 1]) / kTotals;
  counters[counter] = counters[counter + 1] = 0u;
  return vec4(mix(known.xy, shares, learningRate * rateOf(view)), 0, 0);
}
