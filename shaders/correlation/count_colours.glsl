// Counts the colours of every second pixel of each near view, and gives the weights by which it did: one for the object,
// which is greatest in its middle, and one for its surroundings. Whole weights make the order of the sums irrelevant.
// Macros: CELL, and those of views.glsl.

#include "colour_bins.glsl"
#include "views.glsl"

uniform sampler2D pixels;
layout(std430) restrict buffer Counters { uint counters[]; };

vec4 pass(ivec2 p) {
  const int kSide = GRID * CELL / 2;
  int view = p.y / kSide;
  vec2 offset = abs(vec2(p % kSide) - 0.5 * float(kSide - 1)) / float(OBJECT_CELLS * CELL / 4);
  float radius = max(offset.x, offset.y);
  uvec2 weights = uvec2(255.0 * max(1.0 - dot(offset, offset), 0.0) + 0.5, radius > 1.05 && radius < 2.4 ? 255 : 0);
  int counter = counterOf(view, binOf(texelFetch(pixels, 2 * p, 0).rgb));
  if (weights.x + weights.y > 0u) atomicAdd(counters[counter + int(weights.x == 0u)], weights.x + weights.y);
  return vec4(vec2(weights) / 255.0, 0, 0);
}
