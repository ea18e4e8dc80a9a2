// Every filter, with the change added if a view has taught it.
// Macros: those of views.glsl.

#include "views.glsl"

uniform sampler2D models;
uniform sampler2D changes;

vec4 pass(ivec2 p) {
  int view = viewOf(p.y / GRID, p.x / (4 * GRID));
  vec4 known = texelFetch(models, p, 0);
  if (view < 0) return known;
  return known + rateOf(view) * texelFetch(changes, ivec2(p.x % (4 * GRID), view * GRID + p.y % GRID), 0);
}
