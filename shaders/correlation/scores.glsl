// For each shift of the object, with none in the middle: the blended score, the filter's response, and the contrast of
// colour. The contrast is the mean likelihood inside the object, less half that of the ring around it.
// Macros: COLOUR_SHARE, and those of views.glsl.

#include "colour_boxes.glsl"

uniform sampler2D responses;
uniform sampler2D colourRows;

vec4 pass(ivec2 p) {
  int view = p.y / GRID, top = view * GRID;
  ivec2 reach = boxReachOf(view);
  vec2 sums = vec2(0);
  for (int y = -reach.y; y < reach.y; ++y)
    sums += boxWeights(y, reach) * texelFetch(colourRows, ivec2(p.x, clamp(p.y + y, top, top + GRID - 1)), 0).xy;
  vec2 areas = vec2(4 * reach * reach);
  float contrast = sums.x / areas.x - 0.5 * (sums.y - sums.x) / (areas.y - areas.x);
  float response = texelFetch(responses, (p + GRID / 2) % GRID + ivec2(0, top), 0).x;
  return vec4(mix(response, contrast, COLOUR_SHARE), response, contrast, 0);
}
