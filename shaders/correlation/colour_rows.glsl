// The first half of two box filters over the cells' colour likelihood.
// Macros: those of views.glsl.

#include "colour_boxes.glsl"

uniform sampler2DArray cells;

vec4 pass(ivec2 p) {
  ivec2 reach = boxReachOf(p.y / GRID);
  vec2 sums = vec2(0);
  for (int x = -reach.y; x < reach.y; ++x)
    sums += boxWeights(x, reach) * texelFetch(cells, ivec3(clamp(p.x + x, 0, GRID - 1), p.y, 3), 0).a;
  return vec4(sums, 0, 0);
}
