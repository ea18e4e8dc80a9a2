// The spatial regularisation: a filter may change over its object, less and less in a margin, and not at all beyond.
// Macros: those of views.glsl.

#include "views.glsl"

uniform sampler2D changes;

vec4 pass(ivec2 p) {
  const float kMargin = 0.4;
  vec2 offset = (vec2(p % GRID) - 0.5 * float(GRID - 1)) / (0.5 * float(objectCellsOf(p.y / GRID)));
  // This norm makes a square with round corners.
  float radius = sqrt(length(offset * offset));
  return clamp((1.0 + kMargin - radius) / kMargin, 0.0, 1.0) * texelFetch(changes, p, 0);
}
